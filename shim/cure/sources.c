#include "shim/cure/sources.h"

static bool is_source(const Command *command, const Argument *argument)
{
    if (argument->flag.option->kind != OPTION_INPUT)
        return false;
    /* nvcc's -x holds for every input, and c++'s for those after it. */
    const Argument *language =
        command->driver == DRIVER_CXX ? argument : command_last(command, OPTION_LANGUAGE);
    while (language && language->flag.option->kind != OPTION_LANGUAGE)
        language = TAILQ_PREV(language, Arguments, link);
    return (language && !same(language->flag.value, "none")) ||
           matches_any(argument->flag.word, "*.cu *.cpp *.cc *.cxx *.c++ *.c *.C");
}

Strings sources_of(const Command *command)
{
    Strings sources = {0};
    EACH_ARGUMENT (argument, command)
        if (is_source(command, argument))
            PUSH(sources, argument->flag.word);
    return sources;
}

bool command_links(const Command *command)
{
    EACH_ARGUMENT (argument, command) {
        OptionKind kind = argument->flag.option->kind;
        if (kind == OPTION_COMPILE || kind == OPTION_PREPROCESS || kind == OPTION_PTX ||
            kind == OPTION_CUBIN ||
            matches_any(argument->flag.word,
                        "-S -fsyntax-only -cuda --cuda -fatbin --fatbin -ltoir --ltoir"))
            return false;
    }
    return true;
}

Command *command_for_source(const Command *command, size_t index, const char *object)
{
    Command *part = command_copy(command);
    size_t sources = 0;
    EACH_ARGUMENT (argument, part) {
        OptionKind kind = argument->flag.option->kind;
        bool is_for_link =
            kind == OPTION_OUTPUT || kind == OPTION_RUN ||
            (command->driver == DRIVER_NVCC &&
             matches_any(argument->flag.word, "-link --link -lib --lib -dlink --device-link"));
        if (kind == OPTION_INPUT ? !is_source(part, argument) || sources++ != index
                                 : object && is_for_link)
            command_remove(part, argument);
    }
    if (object)
        command_append(part, flags_read_for(command->driver, STRINGS("-c", "-o", object)));
    return part;
}

Command *command_for_objects(const Command *command, Strings objects)
{
    Command *link = command_copy(command);
    EACH_ARGUMENT (argument, link)
        if (is_source(link, argument))
            command_replace(link, argument, flags_read_for(link->driver, STRINGS(*objects.at++)));
    EACH_ARGUMENT (argument, link)
        if (argument->flag.option->kind == OPTION_LANGUAGE)
            command_remove(link, argument);
    return link;
}
