/* `explain` and `fingerprint`: the plan that nvcc would launch, without launching it. */
#include "shim/base/path.h"
#include "shim/base/quote.h"
#include "shim/base/self.h"
#include "shim/call/plan.h"
#include "shim/call/real_call.h"
#include "shim/cli/context.h"
#include "shim/cli/output.h"
#include "shim/context/fingerprint.h"

#include <stdio.h>

/* The root that typing `nvcc` here would come through. */
static const char *root_on_path(void)
{
    const char *first = find_program("nvcc");
    return first && program_kind(first) == PROGRAM_SHIM ? path_prefix(first) : NULL;
}

static Strings notices(void)
{
    Strings texts = {0};
    Notes notes = notes_take();
    EACH (entry, notes)
        if (entry->level == NOTICE)
            PUSH(texts, entry->text);
    return texts;
}

static void print_json(const Plan *plan, const Problem *problem)
{
    json_t *changes = json_array();
    EACH (change, plan->command.changes)
        json_array_append_new(changes, json_pack("{so so so}", "before", json_text(change->before),
                                                 "after", json_text(change->after), "reason",
                                                 json_text(change->reason)));
    Child child = problem ? (Child){0} : plan_child(plan);
    if (child.words.at)
        child.words.at[0] = child.program;
    json_print(json_pack(
        "{so so so so so so so sb so}", "toolkit", json_toolkit(plan->selection.toolkit), "reason",
        json_text(plan->selection.reason), "torch", json_torch(plan->torch), "changes", changes,
        "notices", json_texts(notices()), "command", json_texts(child.words), "environment",
        json_texts(child.changes), "may_retry", plan->may_retry, "problem", json_problem(problem)));
}

static void print_diff(const Plan *plan)
{
    if (plan->selection.toolkit)
        printf("toolkit: %s\n", printable(selection_text(&plan->selection)));
    EACH (change, plan->command.changes) {
        printf("\n# %s\n", printable(change->reason));
        if (change->before)
            puts(coloured(RED, CONCAT("- ", printable(change->before))));
        if (change->after)
            puts(coloured(GREEN, CONCAT("+ ", printable(change->after))));
    }
    puts(plan->command.changes.count ? "" : "no flag changes");
    Strings texts = notices();
    EACH (text, texts)
        printf("notice:  %s\n", printable(*text));
    if (plan->may_retry)
        puts(
            "retry:   without the half-precision macros, if the source does not compile with them");
    printf("command: %s\n", plan_shell_line(plan));
}

int command_explain(const Invocation *invocation)
{
    context_take_cuda_option(invocation);
    Strings words = invocation->operands;
    if (same(path_name(words.at[0]), "nvcc"))
        words = strings_from(words.at + 1);
    Plan plan;
    Problem *problem =
        plan_read(&plan, invocation->options[CLI_CUDA] ? NULL : root_on_path(), words);
    problem = problem ? problem : plan_select(&plan);
    problem = problem ? problem : plan_rewrite(&plan);
    if (invocation->options[CLI_JSON]) {
        print_json(&plan, problem);
    } else {
        stop_on(problem);
        print_diff(&plan);
    }
    return problem != NULL;
}

/* ccache hashes what this prints, for every compiler; for others it is ccache's own default check.
 */
int command_fingerprint(const Invocation *invocation)
{
    const char *program = find_program(invocation->operands.at[0]);
    struct stat status;
    if (!program || stat(program, &status) != 0)
        stop(problem_fix(problem_new("there is no compiler %s", invocation->operands.at[0]),
                         "name one on PATH"));
    printf("%lld %lld\n", (long long)status.st_size, (long long)status.st_mtime);
    if (program_kind(program) != PROGRAM_SHIM)
        return 0;
    Plan plan;
    stop_on(plan_read(&plan, path_prefix(program), (Strings){0}));
    stop_on(plan_select(&plan));
    const Toolkit *toolkit = plan.selection.toolkit;
    puts(toolkit ? fingerprint(&plan.settings, toolkit) : file_stamp(plan.selection.program));
    return 0;
}
