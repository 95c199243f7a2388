#include "shim/call/call.h"

#include "shim/speed/speed.h"

static bool compiles_one_cuda_source(const Command *command)
{
    size_t inputs = 0;
    EACH_ARGUMENT (argument, command)
        inputs += argument->flag.option->kind == OPTION_INPUT;
    return command->driver == DRIVER_NVCC && inputs == 1 && command_cuda_source(command) &&
           !command_has(command, OPTION_PREPROCESS);
}

/* A directory is named by its content and never changes, so dependency files and caches stay true.
 */
static Problem *store_headers(const Lean *lean, const char **folder)
{
    Strings content = {0};
    EACH (header, lean->headers)
        strings_extend(&content, STRINGS(header->name, header->text));
    *folder = state_path(CONCAT("lean/", digest(content)));
    if (!*folder)
        return state_problem("the lean headers");
    EACH (header, lean->headers) {
        const char *path = path_join(*folder, header->name);
        size_t size = strlen(header->text);
        if (!same(file_text(path, size), header->text) &&
            !file_write(path, header->text, size, 0644))
            return state_problem("the lean headers");
    }
    return NULL;
}

/* NULL when the source gets the whole headers. */
static Command *lean_command(const Command *command)
{
    const char *folder;
    Lean lean = lean_headers(command);
    if (lean.why_whole)
        note(DECISION, "the source gets PyTorch's whole headers: %s", lean.why_whole);
    if (!lean.headers.count)
        return NULL;
    Problem *problem = store_headers(&lean, &folder);
    if (problem) {
        note_problem(problem);
        return NULL;
    }
    Command *copy = command_copy(command);
    Strings words = STRINGS(CONCAT("-I", folder), CONCAT("-I", folder, "/" PYTORCH_API));
    command_insert(copy, TAILQ_FIRST(&copy->arguments), flags_read(words));
    return copy;
}

static void tell(const Call *call, const Command *command, const char *what)
{
    Command *copy = command_copy(command);
    command_record(copy, NULL, NULL,
                   CONCAT(settings_cite(&call->context.settings, KEY_HEADERS), ": ", what));
    announce(call, copy);
}

Attempt attempt_lean_first(const Call *call, const Command *command)
{
    const Settings *settings = &call->context.settings;
    if (!settings_are(settings, KEY_HEADERS, "lean") || !compiles_one_cuda_source(command))
        return attempt_run(call, command);
    const Command *lean = lean_command(command);
    if (!lean) {
        announce_notes(settings, true);
        return attempt_run(call, command);
    }
    Attempt attempt = attempt_run(call, lean);
    if (attempt.outcome.succeeded)
        tell(call, lean, "compiled with only the parts of PyTorch's headers that a file names");
    if (attempt.outcome.succeeded || attempt.outcome.signal ||
        outcome_was_cut_short(&attempt.outcome))
        return attempt;
    attempt = attempt_run(call, command);
    if (attempt.outcome.succeeded)
        tell(call, command, "a file needed the whole headers after all, and was compiled again");
    return attempt;
}
