#include "shim/cli/cli.h"

/* Programs that only start another: their options that take a word, and their own operands. */
static const struct {
    const char *name, *with_value;
    size_t operands;
} starters[] = {
    {"env", "-u --unset -C --chdir"},
    {"nice", "-n --adjustment"},
    {"ionice", "-c -n --class --classdata"},
    {"nohup", ""},
    {"setsid", ""},
    {"time", "-f -o --format --output"},
    {"stdbuf", "-i -o -e"},
    {"timeout", "-s -k --signal --kill-after", 1},
    {"taskset", "", 1},
};

static bool is_assignment(const char *word)
{
    return strchr(word, '=') && *word != '=' &&
           only_holds(before_any(word, "="), LETTERS DIGITS "_");
}

/* The index of the word after one starter's own, or `at` when it is none. */
static size_t past_starter(Strings words, size_t at)
{
    size_t row = 0, next = at + 1;
    while (row < LENGTH(starters) && !same(starters[row].name, path_name(words.at[at])))
        row++;
    if (row == LENGTH(starters))
        return at;
    while (next < words.count && *words.at[next] == '-')
        next += 1 + matches_any(words.at[next], starters[row].with_value);
    next += starters[row].operands;
    while (row == 0 && next < words.count && is_assignment(words.at[next]))
        next++;
    return next < words.count ? next : at;
}

static void take_variables(const char *const *word, const char *const *end)
{
    for (; word < end; word++) {
        if (matches_any(word[-1], "-u --unset"))
            unsetenv(*word);
        else if (after_prefix(*word, "--unset="))
            unsetenv(after_marker(*word, "="));
        else if (is_assignment(*word))
            setenv(before_any(*word, "="), after_marker(*word, "="), 1);
    }
}

/* The variable that a word sets: NAME=value for make, -DNAME[:TYPE]=value for cmake. */
static const char *variable_in(const BuildLine *line, size_t at)
{
    const char *program = path_name(line->words.at[line->program]), *word = line->words.at[at];
    if (at <= line->program || !strchr(word, '='))
        return "";
    if (matches_any(program, "make gmake"))
        return before_any(word, ":=");
    word = after_prefix(word, "-D") ? word + 2 : same(line->words.at[at - 1], "-D") ? word : "";
    return same(program, "cmake") ? before_any(word, ":=") : "";
}

static const char *folder_in(Strings command)
{
    const char *folder = ".", *program = path_name(command.at[0]);
    bool is_cmake = same(program, "cmake");
    if (!is_cmake && !matches_any(program, "make gmake ninja"))
        return path_absolute(folder);
    EACH (word, command) {
        const char *joined = after_prefix(*word, is_cmake ? "-B" : "-C");
        if (joined || same(*word, is_cmake ? "--build" : "--directory"))
            folder = joined && *joined ? joined : word[1] ? word[1] : folder;
        else if (is_cmake && same(folder, ".") && path_exists(path_join(*word, "CMakeCache.txt")))
            folder = *word;
    }
    const char *real = path_real(folder);
    return real ? real : path_absolute(folder);
}

BuildLine build_line_read(Strings words)
{
    BuildLine line = {.words = STRINGS(is_assignment(words.at[0]) ? "env" : NULL)};
    strings_extend(&line.words, words);
    words = line.words;
    for (size_t next; (next = past_starter(words, line.program)) != line.program;
         line.program = next)
        if (same(path_name(words.at[line.program]), "env")) {
            take_variables(words.at + line.program + 1, words.at + next);
            line.assignments = next;
        }
    if (same(path_name(words.at[line.program]), "nvcc") && strchr(words.at[line.program], '/'))
        line.named = words.at[line.program];
    for (size_t at = line.program; at < words.count; at++) {
        const char *named =
            environment_toolkit_in(variable_in(&line, at), after_marker(words.at[at], "="));
        if (!line.named && named && discover_nvcc_at(named))
            line.named = named;
    }
    line.folder = folder_in(build_line_command(&line));
    return line;
}

Strings build_line_command(const BuildLine *line)
{
    return strings_from(line->words.at + line->program);
}

Strings build_line_pointed(const BuildLine *line, const Context *context, Environment *environment)
{
    Strings words = {0}, changes = variables_changed();
    for (size_t at = 0; at < line->words.count; at++) {
        const char *word = line->words.at[at];
        EACH (change, changes)
            if (at && at == line->assignments && strchr(*change, '='))
                PUSH(words, *change);
        const char *value = environment_repoint(context, environment, variable_in(line, at),
                                                after_marker(word, "="));
        if (at == line->program && same(word, line->named))
            word = path_join(environment->view, "bin/nvcc");
        PUSH(words, value ? CONCAT(before_any(word, "="), "=", value) : word);
    }
    return words;
}
