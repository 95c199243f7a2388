#include "shim/call/call.h"

/* The least that Linux allows. */
enum { LONGEST_LINE = 128 * KIB };

bool is_too_long(Strings words)
{
    size_t size = 0;
    EACH (word, words)
        size += strlen(*word) + 1 + sizeof *word;
    return size > LONGEST_LINE;
}

static Child child_with(const Call *call, const Command *command, Strings arguments)
{
    const Context *context = &call->context;
    const Toolkit *toolkit = context->selection.toolkit;
    bool is_nvcc = command->driver == DRIVER_NVCC;
    bool is_script =
        is_nvcc && (!toolkit || toolkit->is_script || !same(call->compiler, toolkit->nvcc));
    const char *view = is_nvcc ? context->view : NULL;
    Child child = {.program = call->launcher ? call->launcher : call->compiler,
                   .changes = is_nvcc ? command_spent_variables(command) : (Strings){0}};
    if (call->launcher) {
        PUSH(child.words, call->launcher);
        if (!settings_are(&context->settings, KEY_LAUNCHER, "none"))
            strings_extend(&child.changes, launcher_variables());
        /* A cache runs nvcc by its real path, which leaves only PATH to show it its tools. */
        if (view && toolkit && layout_needs_view(toolkit))
            PUSH(child.changes, CONCAT("PATH=", view, "/bin:", join(path_folders(), ":")));
    }
    /* nvcc takes its root from argv[0], and CMake takes its root from nvcc. */
    bool as_view = view && !call->launcher && !is_script;
    PUSH(child.words, as_view ? path_join(view, "bin/nvcc") : call->compiler);
    strings_extend(&child.words, arguments);
    /* Run by its real path, nvcc would not find what the view has borrowed. */
    if (view && !as_view && toolkit && !command_is_query(command) && view_lender(view) &&
        layout_missing_part(toolkit))
        strings_extend(&child.words,
                       STRINGS(CONCAT("-I", view, "/include"), CONCAT("-L", view, "/lib64")));
    if (is_script)
        PUSH(child.changes, visited_with(call->compiler));
    if (is_script && toolkit && !context_is_disabled(context))
        PUSH(child.changes, REWRITTEN_VARIABLE "=1");
    return child;
}

Child call_child(const Call *call, const Command *command)
{
    return child_with(call, command, command_words(command));
}

static const char *write_nameless(const char *text)
{
    int file = capture_open();
    if (file < 0 || !write_all(file, text, strlen(text)) || fcntl(file, F_SETFD, 0) != 0)
        stop(problem_fix(
            problem_new("options-file", "cannot hold the repaired options: %s", strerror(errno)),
            "export NVCC_SHIM_GENCODE=keep"));
    return format("/proc/self/fd/%d", file);
}

Child call_child_to_start(const Call *call, const Command *command)
{
    Strings words = command_words(command);
    return child_with(call, command,
                      is_too_long(words) ? command_words_in_files(command, write_nameless) : words);
}

const char *call_shell_line(const Call *call, const Command *command)
{
    Child child = call_child(call, command);
    Strings words = STRINGS("env");
    EACH (change, child.changes)
        if (!strchr(*change, '=') && variable(*change))
            strings_extend(&words, STRINGS("-u", *change));
    EXTEND(words, FILTER(change, child.changes,
                         strchr(*change, '=') && !after_prefix(*change, VISITED_VARIABLE)));
    words.count = words.count > 1 ? words.count : 0;
    child.words.at[0] = child.program;
    strings_extend(&words, child.words);
    return shell_line(words);
}
