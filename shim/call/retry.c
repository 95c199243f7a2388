#include "shim/call/retry.h"

#include "shim/build/build.h"
#include "shim/call/announce.h"
#include "shim/call/lean.h"
#include "shim/call/steps.h"
#include "shim/cure/standard.h"

static Attempt compile_again(Command *command, void *context)
{
    Call *call = context;
    /* A newer standard may need a newer host compiler. */
    if (command->driver == DRIVER_NVCC && asked_standard(command) > asked_standard(call->command))
        refuse_on(call, settle_host_compiler(call, command));
    if (command->changes.count)
        announce(call, command);
    return attempt_lean_first(call, command);
}

static CurePaths cure_paths_of(const Context *context)
{
    const Toolkit *toolkit = context->selection.toolkit;
    return (CurePaths){
        .own_headers = own_cures(),
        .cuda_root = context->view ? context->view
                     : toolkit     ? toolkit->root
                                   : NULL,
        .site = context->torch ? torch_site(context->torch) : NULL,
        .keeps_half_macros = !settings_are(&context->settings, KEY_HALF_MACROS, "auto"),
    };
}

/* The journal files them under the source that needed them. */
static void announce_remedies(const Call *call, const Treatment *treatment)
{
    EACH (remedy, treatment->remedies) {
        const Cure *cure = remedy->match.cure;
        command_record(remedy->command, remedy->change.before, remedy->change.after,
                       format("%s [%s]; lasting fix: %s", cure->cause, cure->name, cure->fix));
        if (remedy[1].command != remedy->command)
            announce(call, remedy->command);
    }
}

static const char *with_real_command(const char *fix, const Toolkit *toolkit)
{
    if (toolkit)
        fix = replace_all(
            fix, FETCH_AND_RUN,
            CONCAT("nvcc-shim fetch ", version_text(toolkit->version), " && " RUN_COMMAND));
    fix = replace_all(fix, RUN_COMMAND, build_under_run(""));
    return with_own_command(replace_all(fix, RUN_AND_FETCH, build_under_run("--fetch")));
}

/* Beside the errors, since notices appear only once a build, and perhaps elsewhere. */
static void explain_failure(const Call *call, const Treatment *treatment, const CurePaths *paths)
{
    Strings cured = {0};
    EACH (remedy, treatment->remedies)
        strings_add_once(&cured, remedy->match.cure->name);
    if (cured.count)
        say("cured on the way: %s; the errors above are what is left", join(cured, ", "));
    const Cure *known = cure_to_advise(call->command, &treatment->shown, paths);
    if (known)
        say("hint: %s; fix: %s", known->cause,
            with_real_command(known->fix, call->context.selection.toolkit));
}

void compile_and_cure(const Call *call)
{
    const Settings *settings = &call->context.settings;
    Attempt first = attempt_lean_first(call, call->command);
    if (first.outcome.succeeded) {
        attempt_show(&first);
        exit_like(&first.outcome);
    }
    Call again = *call;
    Recompiler recompiler = {compile_again, &again, cure_paths_of(&call->context),
                             .only_half_macros = !settings_are(settings, KEY_CURES, "auto")};
    Treatment treatment = treat(call->command, first, &recompiler);
    announce_remedies(call, &treatment);
    attempt_show(&treatment.shown);
    if (!treatment.shown.outcome.succeeded && !settings_are(settings, KEY_VERBOSE, "quiet"))
        explain_failure(call, &treatment, &recompiler.paths);
    exit_like(&treatment.shown.outcome);
}
