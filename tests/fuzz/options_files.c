/* Options files and the two variables. Moving them onto the command line must keep every flag. */
#include "shim/arguments/arguments.h"
#include "tests/fuzz/fuzz.h"

static Strings parts;

/* The input's parts are PREPEND, APPEND and then the files 0, 1, 2 and so on. */
static const char *numbered_file(const char *path)
{
    int number = take_number(&path);
    return number >= 0 && (size_t)number + 2 < parts.count ? parts.at[number + 2] : NULL;
}

static const char *all_flags(const Command *command)
{
    Strings texts = {0};
    EACH_ARGUMENT (argument, command)
        if (argument->flag.option->kind != OPTION_FILE)
            flag_append_words(argument->flag, &texts);
    return digest(texts);
}

void fuzz(const char *text, size_t size)
{
    Dialect dialect = {size % 2, size % 4 > 0};
    parts = split(text, "|");
    Command command, again;
    if (parts.count < 3 ||
        command_parse(&command, (CommandInput){STRINGS("-optf", "0"), parts.at[0], parts.at[1],
                                               numbered_file, dialect}) ||
        command.opaque)
        return;
    command_inline_variables(&command);
    EACH_ARGUMENT (argument, &command)
        if (argument->flag.option->kind == OPTION_ARCH)
            command_set_value(&command, argument, "sm_80");
    Problem *problem = command_parse(
        &again, (CommandInput){command_words(&command), .read_file = numbered_file, dialect});
    assert(!problem && same(all_flags(&command), all_flags(&again)));
}
