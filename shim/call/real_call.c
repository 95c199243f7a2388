#include "shim/call/real_call.h"

#include "shim/base/path.h"
#include "shim/base/quote.h"
#include "shim/context/cache.h"
#include "shim/toolkit/layout.h"

Child plan_child(const Plan *plan)
{
    const Selection *selection = &plan->selection;
    bool is_script = !selection->toolkit || selection->toolkit->is_script ||
                     !same(selection->program, selection->toolkit->nvcc);
    Child child = {.program = plan->launcher ? plan->launcher : selection->program,
                   .changes = command_spent_variables(&plan->command)};
    if (plan->launcher) {
        PUSH(child.words, plan->launcher);
        strings_extend(&child.changes, launcher_variables());
        /* A cache runs nvcc by its real path, which leaves only PATH to show it its tools. */
        if (plan->view && layout_needs_view(selection->toolkit))
            PUSH(child.changes, CONCAT("PATH=", plan->view, "/bin:", join(path_folders(), ":")));
    }
    /* nvcc takes its root from argv[0], and CMake takes its root from nvcc. */
    bool as_view = plan->view && !plan->launcher && !is_script;
    PUSH(child.words, as_view ? path_join(plan->view, "bin/nvcc") : selection->program);
    strings_extend(&child.words, command_words(&plan->command));
    if (is_script)
        PUSH(child.changes, visited_with(selection->program));
    return child;
}

const char *plan_shell_line(const Plan *plan)
{
    Child child = plan_child(plan);
    Strings unset = {0}, set = {0}, words = {0};
    EACH (change, child.changes) {
        if (!strchr(*change, '=') && variable(*change))
            strings_extend(&unset, STRINGS("-u", *change));
        else if (strchr(*change, '=') && !after_prefix(*change, VISITED_VARIABLE))
            PUSH(set, *change);
    }
    if (unset.count || set.count)
        PUSH(words, "env");
    strings_extend(&words, unset);
    strings_extend(&words, set);
    child.words.at[0] = child.program;
    strings_extend(&words, child.words);
    return shell_line(words);
}
