#include "shim/call/call.h"

/* Where pip and uv unpack a source, under a name that is new each time. */
#define UNPACKED_FOLDERS                                                                           \
    "*/pip-req-build-* */pip-install-*/* */pip-wheel-*/* */sdists-v*/*/src */.tmp*/src"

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

/* `*why_not` is set when the steps could not be started. */
static Attempt attempt_steps(const Call *call, const Command *command, const Method *method,
                             const char **why_not)
{
    Attempt attempt = {0};
    const char *top = variable("TMPDIR") ? variable("TMPDIR") : "/tmp";
    const char *pattern = path_absolute(path_join(top, "nvcc-shim-XXXXXX"));
    const char *scratch = mkdtemp(slice(pattern, strlen(pattern)));
    /* nvcc would tell the steps of several threads in no fixed order. */
    Command *serial = command_copy(command);
    command_inline_files(serial);
    EACH_ARGUMENT (argument, serial)
        if (argument->flag.option->kind == OPTION_THREADS)
            command_remove(serial, argument);
    Plan plan;
    *why_not = scratch ? plan_make(serial, call_child(call, serial), scratch, &plan)
                       : "there is no temporary directory";
    if (!*why_not) {
        attempt.outcome = steps_run(&plan, method, &attempt.errors);
        outputs_list(&call->outputs);
    }
    if (scratch)
        remove_tree(scratch);
    return attempt;
}

Attempt attempt_fast_first(const Call *call, const Command *command)
{
    const Settings *settings = &call->context.settings;
    if (!settings_are(settings, KEY_SPEED, "auto") || !includes_torch(call) ||
        !command_has(command, OPTION_COMPILE) || !torch_has_headers(call->context.torch))
        return attempt_run(call, command);
    const char *why_not = why_no_steps(call, command);
    for (Method method = method_for(call, command); !why_not; method.leanness = HEADERS_LEAN) {
        Attempt attempt = attempt_steps(call, command, &method, &why_not);
        if (attempt.outcome.signal)
            exit_like(&(Outcome){.status = attempt.outcome.signal});
        if (attempt.outcome.succeeded)
            return attempt;
        const char *errors = text_string(attempt.errors);
        note(CANDIDATE, "%s",
             why_not ? "no steps were run" : format("the steps failed: %.2000s", errors));
        if (!why_not && (method.leanness != HEADERS_LEANEST || !strstr(errors, LEFT_OUT_MARK)))
            why_not = "its steps failed";
    }
    note(DECISION, "the file is compiled as asked, because %s", why_not);
    announce_notes(settings, true);
    return attempt_run(call, command);
}
