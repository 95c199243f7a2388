#include "shim/call/call.h"

/* Where pip and uv unpack a source, under a name that is new each time. */
#define UNPACKED_FOLDERS                                                                           \
    "*/pip-req-build-* */pip-install-*/* */pip-wheel-*/* */sdists-v*/*/src */.tmp*/src"
#define NO_SCRATCH "there is no temporary directory"

/* The user's MAX_JOBS, or the -j of a make or ninja above; 0 for neither. */
static int jobs_allowed(void)
{
    int jobs = number_after(variable("MAX_JOBS"), "");
    EACH (process, process_ancestors())
        if (jobs <= 0 && process_is_runner(process)) {
            const char *line = replace_all(join(process_arguments(process), " "), "-j ", "-j");
            jobs = number_after(replace_all(line, "--jobs=", "-j"), " -j");
        }
    return MAX(jobs, 0);
}

static Strings places_that_do_not_matter(const Call *call)
{
    Strings places = {0};
    for (const char *folder = path_absolute("."); !same(folder, "/"); folder = path_parent(folder))
        if (matches_any(folder, UNPACKED_FOLDERS) &&
            !matches_any(path_parent(folder), UNPACKED_FOLDERS))
            PUSH(places, folder);
    PUSH(places, path_join(call->context.torch->folder, "include"));
    return places;
}

static Method method_for(const Call *call, const Command *command)
{
    const Settings *settings = &call->context.settings;
    Method method = {settings_are(settings, KEY_HEADERS, "lean") ? HEADERS_LEANEST : HEADERS_WHOLE,
                     memory_budget(settings),
                     .ccache = objects_ccache(),
                     .tools = call->context.selection.toolkit->stamp,
                     .places = places_that_do_not_matter(call),
                     .view = call->context.view};
    method.most_at_once = MAX(number_after(settings_value(settings, KEY_THREADS), ""), 0);
    int jobs = jobs_allowed();
    method.budget.processors =
        MIN(processors_usable("/"), jobs ? jobs * threads_of(command) : INT_MAX);
    return method;
}

/* NULL when it can. */
static const char *why_no_steps(const Call *call, const Command *command)
{
    const Toolkit *toolkit = call->context.selection.toolkit;
    if (call->launcher)
        return "a compiler cache runs it";
    if (command->driver == DRIVER_NVCC &&
        (toolkit->is_script || !same(call->compiler, toolkit->nvcc)))
        return "its nvcc is a script";
    return is_too_long(command_words(command)) ? "its command is too long" : NULL;
}

static Attempt attempt_as_asked(const Call *call, const Command *command, const char *because)
{
    note(DECISION, "the file is compiled as asked, because %s", because);
    announce_notes(&call->context.settings, true);
    return attempt_run(call, command);
}

/* `*why_not` is set when the steps could not be started. */
static Attempt attempt_steps(const Call *call, const Command *command, const Method *method,
                             const char **why_not)
{
    Attempt attempt = {0};
    const char *scratch = path_join(method->desk, "steps");
    /* nvcc would tell the steps of several threads in no fixed order. */
    Command *serial = command_copy(command);
    command_inline_files(serial);
    EACH_ARGUMENT (argument, serial)
        if (argument->flag.option->kind == OPTION_THREADS)
            command_remove(serial, argument);
    Plan plan;
    *why_not = make_folders(scratch) ? plan_make(serial, call_child(call, serial), scratch, &plan)
                                     : NO_SCRATCH;
    if (!*why_not) {
        attempt.outcome = steps_run(&plan, method, &attempt.errors);
        outputs_list(&call->outputs);
    }
    remove_tree(scratch);
    return attempt;
}

static bool needs_more_headers(const Method *method, const Attempt *attempt)
{
    return method->leanness == HEADERS_LEANEST && !attempt->outcome.succeeded &&
           strstr(text_string(attempt->errors), LEFT_OUT_MARK);
}

/* The steps, and where they fail, the command as it was asked. */
static Attempt attempt_at_desk(const Call *call, const Command *command, const Method *method)
{
    const char *why_not;
    Attempt attempt = attempt_steps(call, command, method, &why_not);
    if (why_not)
        return attempt_as_asked(call, command, why_not);
    if (attempt.outcome.signal)
        return (Attempt){{.status = attempt.outcome.signal, .signal = attempt.outcome.signal}};
    if (attempt.outcome.succeeded)
        return attempt;
    const char *recalled = objects_recalled(method);
    if (recalled) {
        note(CANDIDATE, "the same text has failed before");
        text_append(&attempt.errors, recalled);
        attempt.is_recalled = true;
        return attempt;
    }
    note(CANDIDATE, "the steps failed: %.2000s", text_string(attempt.errors));
    if (!needs_more_headers(method, &attempt))
        attempt = attempt_as_asked(call, command, "its steps failed");
    if (!attempt.outcome.succeeded && !attempt.outcome.signal)
        objects_keep_failure(method, text_string(attempt.errors));
    return attempt;
}

static Attempt attempt_by(const Call *call, const Command *command, Method method)
{
    const char *top = variable("TMPDIR") ? variable("TMPDIR") : "/tmp";
    const char *pattern = path_absolute(path_join(top, "nvcc-shim-XXXXXX"));
    if (!(method.desk = mkdtemp(slice(pattern, strlen(pattern)))))
        return attempt_as_asked(call, command, NO_SCRATCH);
    Attempt attempt = attempt_at_desk(call, command, &method);
    remove_tree(method.desk);
    if (!needs_more_headers(&method, &attempt))
        return attempt;
    method.leanness = HEADERS_LEAN;
    return attempt_by(call, command, method);
}

Attempt attempt_fast_first(const Call *call, const Command *command, bool recalls)
{
    if (!settings_are(&call->context.settings, KEY_SPEED, "auto") || !includes_torch(call) ||
        !command_has(command, OPTION_COMPILE) || !torch_has_headers(call->context.torch))
        return attempt_run(call, command);
    const char *why_not = why_no_steps(call, command);
    if (why_not)
        return attempt_as_asked(call, command, why_not);
    Method method = method_for(call, command);
    method.recalls = recalls;
    return attempt_by(call, command, method);
}
