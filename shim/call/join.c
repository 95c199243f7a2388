#include "shim/call/join.h"

#include "shim/base/path.h"
#include "shim/context/configured.h"
#include "shim/cuda_root/door.h"
#include "shim/cuda_root/hold.h"
#include "shim/cuda_root/kept.h"
#include "shim/system/build.h"

static Problem *on_probe(const Call *call)
{
    const Context *context = &call->context;
    const Build *build = build_of_call();
    const Toolkit *toolkit = context->selection.toolkit;
    bool asks_nvcc =
        call->command->driver == DRIVER_NVCC && command_has(call->command, OPTION_VERSION);
    if (!build->python || build->runner || (!asks_nvcc && !build_is_starting()))
        return NULL;
    const char *folder = process_link(build->python, "cwd");
    if (folder)
        kept_retire((Kept){folder, .release = toolkit->version});
    if (!context->door || !asks_nvcc || hold_is_ours(context->door))
        return NULL;
    Problem *problem = door_show(context->door, toolkit, context_lender(context));
    if (build_is_starting() || !problem)
        return problem;
    /* A notebook's question deserves its answer; a compile that follows is checked by itself. */
    note(NOTICE, "%s", problem->what);
    return NULL;
}

/* ninja, CMake and Meson keep track by themselves, and a script decides alone what to compile. */
static const char *folder_to_record(const Call *call)
{
    const Build *build = build_of_call();
    if (build->is_loose || after_prefix(build->owner->name, "ninja") ||
        !command_has(call->command, OPTION_COMPILE) || configured_for(call->command).folder)
        return NULL;
    return process_link(build->owner, "cwd");
}

static Problem *on_compile(const Call *call)
{
    const Context *context = &call->context;
    const Toolkit *toolkit = context->selection.toolkit;
    bool uses_door = false,
         uses_view = context->came_by_view && call->command->driver == DRIVER_NVCC;
    EACH (folder, context->folders) {
        uses_door |= folder->is_door;
        uses_view |= context->came_by_view && path_within(folder->path, context->view);
    }
    if (!uses_door && !uses_view)
        return NULL;
    Problem *problem = NULL;
    if (uses_door && hold_is_ours(context->door))
        problem = door_check(context->door, toolkit);
    else if (uses_door)
        problem = door_enter(context->door, toolkit, context_lender(context));
    Kept kept = {folder_to_record(call), context->door, toolkit->version};
    if (!kept.build)
        return problem;
    const Argument *output = command_last(call->command, OPTION_OUTPUT);
    size_t retired =
        kept_record(kept, path_absolute(output && output->flag.value ? output->flag.value : "a.o"));
    /* What g++ has made here is not known to be of this toolkit. */
    if (problem)
        kept_retire((Kept){kept.build});
    const Process *runner = build_of_call()->runner;
    if (problem || !retired || !runner || !ends_with(runner->name, "make"))
        return problem;
    problem =
        problem_new("kept-objects",
                    "%s held objects of another toolkit than CUDA %s, which make would have linked",
                    kept.build, version_text(toolkit->version));
    problem_detail(problem, "now", "they are marked out of date");
    return problem_fix(problem, "%s", build_under_run(""));
}

Problem *call_join_build(const Call *call)
{
    if (!call->context.selection.toolkit)
        return NULL;
    return command_is_query(call->command)       ? on_probe(call)
           : context_is_disabled(&call->context) ? NULL
                                                 : on_compile(call);
}
