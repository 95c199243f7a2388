/* `list`, `which` and `door`: the toolkits, and the one that is selected. */
#include "shim/call/call.h"
#include "shim/cli/cli.h"

static bool is_selected(const Context *context, const Toolkit *toolkit)
{
    return context->selection.toolkit && same(context->selection.toolkit->nvcc, toolkit->nvcc);
}

static void print_json(const Context *context, Toolkits toolkits, const Problem *problem)
{
    json_t *rows = json_array();
    EACH (toolkit, toolkits) {
        json_t *row = json_toolkit(*toolkit);
        json_object_set_new(row, "selected", json_boolean(is_selected(context, *toolkit)));
        json_array_append_new(rows, row);
    }
    json_print(json_pack("{so so so so}", "toolkits", rows, "reason",
                         json_text(context->selection.reason), "torch", json_torch(context->torch),
                         "problem", json_problem(problem)));
}

static void print_row(const Context *context, const Toolkit *toolkit)
{
    const char *remark = "";
    if (toolkit->defect)
        remark = coloured(YELLOW, CONCAT("  skipped: ", printable(toolkit->defect)));
    else if (layout_missing_part(toolkit))
        remark = CONCAT("  (lacks ", layout_missing_part(toolkit), ")");
    printf("%s %-5s %s%s\n", is_selected(context, toolkit) ? coloured(GREEN, "*") : " ",
           toolkit->version.major ? version_text(toolkit->version) : "?", printable(toolkit->root),
           remark);
}

int command_list(const Invocation *invocation)
{
    Context context;
    Problem *problem = context_resolve(&context, request_of(invocation));
    if (problem && same(problem->id, "settings"))
        stop(problem);
    if (problem)
        context.selection = (Selection){0};
    Toolkits toolkits = installed_toolkits(&context.settings, context.torch);
    EACH (toolkit, toolkits)
        toolkit_ask(*toolkit);
    if (context.selection.toolkit && !FIND(toolkit, toolkits, is_selected(&context, *toolkit)))
        PUSH(toolkits, context.selection.toolkit);

    if (invocation->options[CLI_JSON]) {
        print_json(&context, toolkits, problem);
        return 0;
    }
    EACH (toolkit, toolkits)
        print_row(&context, *toolkit);
    if (context.selection.toolkit)
        printf("\n* %s\n", printable(context.selection.reason));
    fflush(stdout);
    if (problem)
        problem_print(problem);
    return 0;
}

int command_which(const Invocation *invocation)
{
    Context context;
    stop_on(context_resolve(&context, request_of(invocation)));
    const Selection *selection = &context.selection;
    if (!selection->program)
        stop(problem_fix(problem_new("no-toolkit", "no nvcc is on PATH"), "nvcc-shim fetch"));
    announce_notes(&context.settings, true);
    if (selection->toolkit && isatty(STDERR_FILENO))
        say("%s", selection_text(selection));
    puts(selection->toolkit ? selection->toolkit->nvcc : selection->program);
    return 0;
}

int command_door(const Invocation *invocation)
{
    if (!own_door())
        stop(problem_fix(problem_new("door", "this copy of nvcc-shim has no front door"),
                         "use nvcc-shim run, or install with install.sh"));
    stop_on(move_own_door(request_of(invocation)));
    return 0;
}
