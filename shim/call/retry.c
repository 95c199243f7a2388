#include "shim/call/retry.h"

#include "shim/call/announce.h"
#include "shim/call/attempt.h"
#include "shim/cure/hints.h"
#include "shim/rewrite/rewrite.h"

static noreturn void finish(const Call *call, const Attempt *result)
{
    attempt_show(result);
    Hints hints = result->outcome.succeeded ? (Hints){0} : hints_for(text_string(result->errors));
    /* Advice about the half macros is of no use here, where dropping them has been tried. */
    if (hints.at && !strstr(hints.at[0]->fix, "half_macros") && !settings_are(&call->context.settings, KEY_VERBOSE, "quiet"))
        say("hint: %s; fix: %s", hints.at[0]->cause, hints.at[0]->fix);
    exit_like(&result->outcome);
}

void compile_and_cure(const Call *call)
{
    Attempt first = attempt_run(call, call->command), last = first;
    Command *command = command_copy(call->command);
    for (HalfMacros which = HALF_CONVERSIONS; which <= HALF_ALL && settings_are(&call->context.settings, KEY_HALF_MACROS, "auto") &&
         !last.outcome.succeeded && !attempt_was_stopped(&last) && is_source_error(text_string(last.errors)); which++) {
        if (!drop_half_macros(command, which, "the file does not compile with these macros"))
            continue;
        last = attempt_run(call, command);
        if (last.outcome.succeeded)
            announce(call, command);
        if (last.outcome.succeeded || attempt_was_stopped(&last))
            finish(call, &last);
    }
    finish(call, &first);
}
