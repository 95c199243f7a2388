#include "shim/arguments/arguments.h"

const char *const source_variables[SOURCES] = {
    [FROM_PREPEND] = "NVCC_PREPEND_FLAGS", [FROM_APPEND] = "NVCC_APPEND_FLAGS"};

Argument *command_last(const Command *command, OptionKind kind)
{
    Argument *last = NULL;
    EACH_ARGUMENT (argument, command)
        if (argument->flag.option->kind == kind)
            last = argument;
    return last;
}

bool command_has(const Command *command, OptionKind kind)
{
    return command_last(command, kind);
}

bool command_is_query(const Command *command)
{
    if (command->driver == DRIVER_CXX && !command_has(command, OPTION_INPUT))
        return true;
    return command_has(command, OPTION_VERSION) || command_has(command, OPTION_QUERY);
}

bool command_is_probe(const Command *command)
{
    return command_is_query(command) || command_has(command, OPTION_TRACE);
}

Strings command_values(const Command *command, OptionKind kind)
{
    Strings values = {0};
    EACH_ARGUMENT (argument, command)
        if (argument->flag.option->kind == kind && argument->flag.value)
            PUSH(values, argument->flag.value);
    return values;
}

const char *command_input(const Command *command, const char *patterns)
{
    return FIRST(input, command_values(command, OPTION_INPUT),
                 matches_any(*input, patterns) ? *input : NULL);
}

const char *command_cuda_source(const Command *command)
{
    const Argument *language = command_last(command, OPTION_LANGUAGE);
    return command_input(command, !language ? "*.cu" : same(language->flag.value, "cu") ? "*" : "");
}

Strings command_include_folders(const Command *command)
{
    Strings folders = {0};
    EACH (value, command_values(command, OPTION_INCLUDE_PATH)) {
        PUSH(folders, *value);
        /* It may also be a list, or stand in quotes. */
        if (command->driver == DRIVER_NVCC && strpbrk(*value, ",\""))
            strings_extend(&folders, split(*value, ",\""));
    }
    return folders;
}

Command *command_copy(const Command *command)
{
    Command *copy = NEW(Command);
    *copy = *command;
    TAILQ_INIT(&copy->arguments);
    /* An options file stands ahead of what it holds, so the files still open form a chain. */
    const Argument *last = NULL;
    Argument *twin = NULL;
    EACH_ARGUMENT (argument, command) {
        for (; twin && last && last != argument->within; last = last->within)
            twin = twin->within;
        Argument *next = NEW(Argument);
        *next = (Argument){argument->flag, argument->source, twin, argument->inlined};
        TAILQ_INSERT_TAIL(&copy->arguments, next, link);
        last = argument;
        twin = next;
    }
    copy->changes = FILTER(change, command->changes, true);
    return copy;
}

void command_inline_variables(Command *command)
{
    command->edited = command->inlined[FROM_PREPEND] = command->inlined[FROM_APPEND] = true;
}

static void mark_edited(Command *command, Source source, Argument *file)
{
    command->edited = command->inlined[source] = true;
    if (command->straddles)
        command_inline_variables(command);
    for (; file; file = file->within)
        file->inlined = true;
}

/* Inserts ahead of `next`, or at the very end when that is NULL. */
static void insert(Command *command, Argument *next, Flags flags, Source source, Argument *file)
{
    mark_edited(command, source, file);
    EACH (flag, flags) {
        Argument *argument = NEW(Argument);
        *argument = (Argument){.flag = *flag, .source = source, .within = file};
        if (next)
            TAILQ_INSERT_BEFORE(next, argument, link);
        else
            TAILQ_INSERT_TAIL(&command->arguments, argument, link);
    }
}

void command_inline_files(Command *command)
{
    EACH_ARGUMENT (argument, command)
        if (argument->flag.option->kind == OPTION_FILE)
            mark_edited(command, argument->source, argument);
}

void command_insert(Command *command, Argument *next, Flags flags)
{
    insert(command, next, flags, next->source, next->within);
}

void command_replace(Command *command, Argument *argument, Flags flags)
{
    insert(command, argument, flags, argument->source, argument->within);
    TAILQ_REMOVE(&command->arguments, argument, link);
}

void command_set_value(Command *command, Argument *argument, const char *value)
{
    mark_edited(command, argument->source, argument->within);
    argument->flag = flag_with_value(argument->flag, value);
}

void command_remove(Command *command, Argument *argument)
{
    command_replace(command, argument, (Flags){0});
}

void command_append(Command *command, Flags flags)
{
    Argument *next = TAILQ_FIRST(&command->arguments);
    while (next && next->source != FROM_APPEND)
        next = TAILQ_NEXT(next, link);
    insert(command, next, flags, FROM_LINE, NULL);
}

void command_record(Command *command, const char *before, const char *after, const char *reason)
{
    PUSH(command->changes, {before, after, reason});
}

/* The flag as a line of an options file; NULL when it would not read back the same. */
static const char *as_file_line(const Command *command, Flag flag)
{
    Strings words = {0}, again = {0};
    flag_append_words(flag, &words);
    const char *line = "";
    EACH (word, words)
        line =
            CONCAT(line, "\"", replace_all(replace_all(*word, "\\", "\\\\"), "\"", "\\\""), "\"\n");
    bool is_same =
        command->driver == DRIVER_CXX || (words_of_options_file(line, command->dialect, &again) &&
                                          same(digest(words), digest(again)));
    return is_same ? line : NULL;
}

static void add_file(const Command *command, Text *lines, FileWriter *write, Strings *words)
{
    if (lines->count)
        PUSH(*words,
             CONCAT(command->driver == DRIVER_CXX ? "@" : "--options-file=", write(lines->at)));
    *lines = (Text){0};
}

Strings command_words_in_files(const Command *command, FileWriter *write)
{
    if (!command->edited)
        return command->original;
    Strings words = {0};
    Text lines = {0};
    EACH_ARGUMENT (argument, command) {
        if ((argument->source != FROM_LINE && !command->inlined[argument->source]) ||
            (argument->within && !argument->within->inlined) || argument->inlined)
            continue;
        const char *line = write && argument->within ? as_file_line(command, argument->flag) : NULL;
        if (line) {
            text_append(&lines, line);
        } else {
            add_file(command, &lines, write, &words);
            flag_append_words(argument->flag, &words);
        }
    }
    add_file(command, &lines, write, &words);
    return words;
}

Strings command_words(const Command *command)
{
    return command_words_in_files(command, NULL);
}

Strings command_spent_variables(const Command *command)
{
    Strings names = {0};
    for (Source source = FROM_PREPEND; source < SOURCES; source++)
        if (source != FROM_LINE && command->inlined[source])
            PUSH(names, source_variables[source]);
    return names;
}

const char *change_text(const Change *change)
{
    if (change->before && change->after)
        return CONCAT(change->before, " -> ", change->after, ": ", change->reason);
    if (change->before || change->after)
        return CONCAT(change->before ? "dropped " : "added ",
                      change->before ? change->before : change->after, ": ", change->reason);
    return change->reason;
}
