#include "shim/call/call.h"

/* A prelude is named by its content and never changes, so dependency files and caches stay true. */
static const Command *with_prelude(const Call *call, const Command *command)
{
    if (command == call->command)
        return command;
    Command *copy = command_copy(command);
    Strings headers = {0};
    EACH_ARGUMENT (argument, copy)
        if (argument->flag.option->kind == OPTION_PRE_INCLUDE &&
            !strings_have(command_values(call->command, OPTION_PRE_INCLUDE),
                          argument->flag.value)) {
            PUSH(headers, argument->flag.value);
            command_remove(copy, argument);
        }
    const char *text = headers.count ? prelude_for(copy, headers) : NULL;
    if (!text)
        return command;
    const char *path = state_path(CONCAT("forced/", digest(STRINGS(text)), ".h"));
    if (!path || !file_ensure(path, text, 0600))
        refuse_on(call, state_problem("the header that a cure forces"));
    command_append(copy, flags_read_for(copy->driver, STRINGS("-include", path)));
    return copy;
}

typedef struct {
    const Call *call;
    bool may_recall, has_recalled;
} Tries;

static Attempt compile(Command *command, void *context)
{
    Tries *tries = context;
    const Call *call = tries->call;
    /* A newer standard may need a newer host compiler. */
    if (command->driver == DRIVER_NVCC && asked_standard(command) > asked_standard(call->command))
        refuse_on(call, settle_host_compiler(call, command));
    if (command->changes.count)
        announce(call, command);
    Attempt attempt = attempt_fast_first(call, with_prelude(call, command), tries->may_recall);
    tries->has_recalled |= attempt.is_recalled;
    if (!attempt.outcome.succeeded)
        attempt.gist = gist_of(attempt.errors);
    return attempt;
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

static Command *with_standard_of_build(const Call *call)
{
    int standard = standard_of_build(call);
    if (standard == asked_standard(call->command))
        return call->command;
    Command *raised = command_copy(call->command);
    raise_standard(raised, standard,
                   "another file of this build needs it, and they may share a type");
    return raised;
}

/* A recalled failure may choose the cures. But a compile fails only by what a compiler says now. */
static Treatment treat_truly(Command *command, const Recompiler *recompiler)
{
    Tries *tries = recompiler->context;
    Treatment treatment = treat(command, compile(command, tries), recompiler);
    const Outcome *outcome = &treatment.shown.outcome;
    if (outcome->succeeded || outcome->signal || !tries->has_recalled)
        return treatment;
    *tries = (Tries){tries->call};
    return treat(command, compile(command, tries), recompiler);
}

void compile_and_cure(const Call *call)
{
    const Settings *settings = &call->context.settings;
    Tries tries = {call, .may_recall = true};
    Recompiler recompiler = {compile, &tries, cure_paths_of(&call->context),
                             .only_half_macros = !settings_are(settings, KEY_CURES, "auto")};
    Treatment treatment;
    Command *command;
    do {
        command = with_standard_of_build(call);
        treatment = treat_truly(command, &recompiler);
        announce_remedies(call, &treatment);
    } while (treatment.shown.outcome.succeeded &&
             !standard_settle(call, standard_after(command, &treatment)));
    attempt_show(&treatment.shown);
    if (!treatment.shown.outcome.succeeded && !settings_are(settings, KEY_VERBOSE, "quiet"))
        explain_failure(call, &treatment, &recompiler.paths);
    exit_like(&treatment.shown.outcome);
}
