/* `explain`: what a call would do, without doing it. */
#include "shim/call/call.h"
#include "shim/cli/cli.h"

static Strings notices(void)
{
    Strings texts = {0};
    EACH (entry, notes_take())
        if (entry->level == NOTICE)
            PUSH(texts, entry->text);
    return texts;
}

static void print_json(const Call *call, const Problem *problem)
{
    json_t *changes = json_array();
    EACH (change, call->command->changes)
        json_array_append_new(changes, json_pack("{so so so}", "before", json_text(change->before),
                                                 "after", json_text(change->after), "reason",
                                                 json_text(change->reason)));
    Child child = problem ? (Child){0} : call_child(call, call->command);
    if (child.words.at)
        child.words.at[0] = child.program;
    json_print(json_pack(
        "{so so so so so so so sb so}", "toolkit", json_toolkit(call->context.selection.toolkit),
        "reason", json_text(call->context.selection.reason), "torch",
        json_torch(call->context.torch), "changes", changes, "notices", json_texts(notices()),
        "command", json_texts(child.words), "environment", json_texts(child.changes), "may_retry",
        call->may_retry, "problem", json_problem(problem)));
}

static void print_diff(const Call *call)
{
    if (call->context.selection.toolkit)
        printf("toolkit: %s\n", printable(selection_text(&call->context.selection)));
    EACH (change, call->command->changes) {
        printf("\n# %s\n", printable(change->reason));
        if (change->before)
            puts(coloured(RED, CONCAT("- ", printable(change->before))));
        if (change->after)
            puts(coloured(GREEN, CONCAT("+ ", printable(change->after))));
    }
    puts(call->command->changes.count ? "" : "no flag changes");
    EACH (text, notices())
        printf("notice:  %s\n", printable(*text));
    if (call->may_retry)
        puts("retry:   if it fails in a way that has a cure");
    printf("command: %s\n", call_shell_line(call, call->command));
}

int command_explain(const Invocation *invocation)
{
    Request request = request_of(invocation);
    Strings words = invocation->operands;
    if (same(path_name(words.at[0]), "nvcc"))
        words = strings_from(words.at + 1);
    Call call;
    Problem *problem = call_decide(&call, request, (RealCompiler){0}, words);
    problem = problem ? problem : call_rewrite(&call);
    if (invocation->options[CLI_JSON]) {
        print_json(&call, problem);
    } else {
        stop_on(problem);
        print_diff(&call);
    }
    return problem != NULL;
}
