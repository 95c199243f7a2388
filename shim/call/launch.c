#include "shim/call/launch.h"

#include "shim/call/announce.h"
#include "shim/call/real_call.h"
#include "shim/context/cache.h"
#include "shim/context/fingerprint.h"
#include "shim/cure/hints.h"
#include "shim/rewrite/rewrite.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    Outcome outcome;
    Text output, errors;
} Attempt;

static noreturn void cannot_start(Plan *plan, const char *program, int error)
{
    refuse_on(plan, problem_fix(problem_new("cannot run %s: %s", program, strerror(error)),
                                "nvcc-shim doctor"));
    abort();
}

static noreturn void become_compiler(Plan *plan)
{
    announce(plan);
    Child child = plan_child(plan);
    child_exec(&child);
    cannot_start(plan, child.program, errno);
}

/* ninja gives both the same pipe; one capture then keeps their order. */
static bool streams_are_one(void)
{
    struct stat output, errors;
    return fstat(STDOUT_FILENO, &output) == 0 && fstat(STDERR_FILENO, &errors) == 0 &&
           output.st_dev == errors.st_dev && output.st_ino == errors.st_ino;
}

static void announce_meanwhile(void *plan)
{
    announce(plan);
}

/* The compiler's output is held back, so the first try need not wait for the announcement. */
static Attempt attempt(Plan *plan, bool is_first)
{
    Child child = plan_child(plan);
    child.meanwhile = is_first ? announce_meanwhile : NULL;
    child.context = plan;
    child.errors = capture_open();
    child.output = streams_are_one() ? child.errors : capture_open();
    if (child.errors < 0 || child.output < 0)
        become_compiler(plan);
    Attempt result = {child_run(&child), .errors = capture_read(child.errors)};
    if (result.outcome.error)
        cannot_start(plan, child.program, result.outcome.error);
    if (child.output != child.errors)
        result.output = capture_read(child.output);
    return result;
}

static noreturn void finish(const Plan *plan, const Attempt *result)
{
    write_all(STDOUT_FILENO, result->output.at, result->output.count);
    write_all(STDERR_FILENO, result->errors.at, result->errors.count);
    Hints hints = result->outcome.succeeded ? (Hints){0} : hints_for(text_string(result->errors));
    /* Advice about the half macros is of no use here, where dropping them has been tried. */
    if (hints.at && !strstr(hints.at[0]->fix, "half_macros") &&
        !settings_are(&plan->settings, KEY_VERBOSE, "quiet"))
        say("hint: %s; fix: %s", hints.at[0]->cause, hints.at[0]->fix);
    exit_like(&result->outcome);
}

static bool was_stopped(const Attempt *result)
{
    return result->outcome.signal || outcome_was_cut_short(&result->outcome);
}

static bool names_a_pipe(const Command *command)
{
    struct stat status;
    EACH_ARGUMENT (argument, command) {
        OptionKind kind = argument->flag.option->kind;
        if ((kind == OPTION_INPUT || kind == OPTION_OUTPUT) &&
            stat(argument->flag.value, &status) == 0 && S_ISFIFO(status.st_mode))
            return true;
    }
    return false;
}

static bool is_worth_retrying(const Plan *plan, const Attempt *result)
{
    return !result->outcome.succeeded && !was_stopped(result) &&
           is_source_error(text_string(result->errors)) && !names_a_pipe(&plan->command);
}

static void mark_output_for_sccache(const Plan *plan)
{
    const Toolkit *toolkit = plan->selection.toolkit;
    if (!toolkit || !sccache_hashes_output(plan->command.original))
        return;
    const char *mark = CONCAT("/* nvcc-shim ", fingerprint(&plan->settings, toolkit), " */\n");
    write_all(STDOUT_FILENO, mark, strlen(mark));
}

void launch(Plan *plan)
{
    mark_output_for_sccache(plan);
    if (!plan->may_retry)
        become_compiler(plan);

    Attempt first = attempt(plan, true), last = first;
    for (HalfMacros which = HALF_CONVERSIONS; which <= HALF_ALL && is_worth_retrying(plan, &last);
         which++) {
        if (!drop_half_macros(&plan->command, which, "the file does not compile with these macros"))
            continue;
        last = attempt(plan, false);
        if (last.outcome.succeeded)
            announce(plan);
        if (last.outcome.succeeded || was_stopped(&last))
            finish(plan, &last);
    }
    finish(plan, &first);
}
