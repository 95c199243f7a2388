#include "shim/call/prepare.h"

#include "shim/base/child.h"
#include "shim/base/path.h"
#include "shim/base/self.h"
#include "shim/cuda_root/door.h"

#include <unistd.h>

bool fetch_missing(const Settings *settings, const Selection *selection)
{
    if (!selection->missing.major || !settings_are(settings, KEY_FETCH, "auto"))
        return false;
    const char *program = own_program("nvcc-shim");
    program = program ? program : find_program("nvcc-shim");
    if (!program)
        return false;
    Outcome outcome = child_run(&(Child){.words = STRINGS(program, "fetch", "--yes", "--for-build",
                                                          version_text(selection->missing)),
                                         .output = STDERR_FILENO});
    if (outcome.signal)
        exit_like(&(Outcome){.status = outcome.signal});
    return outcome.succeeded;
}

Problem *attend_door(const Plan *plan)
{
    if (!plan->door || !plan->selection.toolkit || !command_has(&plan->command, OPTION_VERSION))
        return NULL;
    const Process *caller = process_python_caller();
    if (!caller)
        return NULL;
    bool is_build = process_is_build(caller);
    Problem *problem = door_show(plan->door, plan->selection.toolkit, is_build ? caller : NULL);
    if (is_build || !problem)
        return problem;
    /* A notebook's question deserves its answer; a compile that follows is checked by itself. */
    note(NOTICE, "%s", problem->what);
    return NULL;
}
