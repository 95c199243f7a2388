/* Builds a Command from its words, variables and options files. */
#include "shim/arguments/arguments.h"

enum {
    DEEPEST_FILE = 15, /* nvcc's own limit */
    MOST_FILES = 1000,
    LARGEST_FILE = 16 * MIB,
    MOST_BYTES = 4 * LARGEST_FILE
};

typedef struct {
    Command *command;
    FileReader *read_file;
    size_t depth, files, bytes;
} Parser;

static Problem *add_argument(Parser *parser, Flag flag, Source source, Argument *within);

static Problem *open_file(Parser *parser, const char *path, Argument *holder)
{
    if (parser->depth == DEEPEST_FILE)
        return problem_fix(problem_new("options-file",
                                       "options files are nested more than %d deep at %s",
                                       DEEPEST_FILE, path),
                           "remove the --options-file that leads back to a file already open");
    if (++parser->files > MOST_FILES || parser->bytes > MOST_BYTES)
        return problem_fix(problem_new("options-file",
                                       "the command opens more than %d options files or %d MiB",
                                       MOST_FILES, MOST_BYTES / MIB),
                           "name each options file once");
    const char *text = parser->read_file ? parser->read_file(path) : NULL;
    Strings words = {0};
    Driver driver = parser->command->driver;
    parser->command->depends_on_dialect |= text && driver == DRIVER_NVCC && strchr(text, '[');
    if (!text ||
        !(driver == DRIVER_CXX ? words_of_setting(text, &words)
                               : words_of_options_file(text, parser->command->dialect, &words))) {
        parser->command->opaque = true;
        return NULL;
    }
    parser->bytes += strlen(text);
    parser->depth++;
    Problem *problem = FIRST(flag, flags_read_for(driver, words),
                             add_argument(parser, *flag, holder->source, holder));
    parser->depth--;
    return problem;
}

static Problem *add_argument(Parser *parser, Flag flag, Source source, Argument *within)
{
    Command *command = parser->command;
    Argument *argument = NEW(Argument);
    *argument = (Argument){.flag = flag, .source = source, .within = within};
    TAILQ_INSERT_TAIL(&command->arguments, argument, link);
    command->opaque |= flag.option->has_value && !flag.value;
    if (flag.option->kind != OPTION_FILE)
        return NULL;
    Strings paths = split(flag.value, command->driver == DRIVER_NVCC ? "," : "");
    return FIRST(path, paths, open_file(parser, *path, argument));
}

static void add_variable(Command *command, const char *text, Strings *words)
{
    if (!text)
        return;
    command->depends_on_dialect |= strpbrk(text, "[\\") != NULL;
    command->opaque |= !words_of_variable(text, command->dialect, words);
}

Problem *command_parse(Command *command, CommandInput input)
{
    *command = (Command){.driver = input.driver, .dialect = input.dialect, .original = input.line};
    TAILQ_INIT(&command->arguments);

    Parser parser = {command, input.read_file};
    Strings words = {0};
    size_t ends[SOURCES];
    add_variable(command, input.prepend, &words);
    ends[FROM_PREPEND] = words.count;
    strings_extend(&words, input.line);
    ends[FROM_LINE] = words.count;
    add_variable(command, input.append, &words);
    ends[FROM_APPEND] = words.count;

    size_t i = 0;
    for (Source source = FROM_PREPEND; source < SOURCES; source++)
        while (i < ends[source]) {
            Flag flag = flag_read_for(input.driver, words.at[i], words.at[i + 1]);
            i += 1 + flag.separate;
            command->straddles |= i > ends[source];
            Problem *problem = add_argument(&parser, flag, source, NULL);
            if (problem)
                return problem;
        }
    return NULL;
}

/* A pipe is left unread, since nvcc must still find its content there. */
static const char *read_options_file(const char *path)
{
    File file;
    bool is_text = file_read(path, LARGEST_FILE, &file) && strlen(file.text) == file.size;
    return is_text ? file.text : NULL;
}

static Problem *read_in(Dialect dialect, Command *command, Strings line)
{
    return command_parse(command, (CommandInput){line, variable(source_variables[FROM_PREPEND]),
                                                 variable(source_variables[FROM_APPEND]),
                                                 read_options_file, dialect});
}

Problem *command_read(Command *command, Strings line)
{
    return read_in((Dialect){0}, command, line);
}

Problem *command_read_for(Driver driver, Command *command, Strings line)
{
    if (driver == DRIVER_NVCC)
        return command_read(command, line);
    return command_parse(command,
                         (CommandInput){line, .read_file = read_options_file, .driver = driver});
}

Problem *command_reread_for(Command *command, Version cuda)
{
    return command->depends_on_dialect ? read_in(dialect_of(cuda), command, command->original)
                                       : NULL;
}
