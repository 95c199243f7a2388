#include "shim/cure/cures.h"

/* nvcc's -x holds for every input, and c++'s for those after it. `language` starts as NULL. */
static bool is_source(const Command *command, const Argument *argument, const char **language)
{
    if (!*language) {
        const Argument *last = command_last(command, OPTION_LANGUAGE);
        *language = last && command->driver == DRIVER_NVCC ? last->flag.value : "none";
    }
    if (command->driver == DRIVER_CXX && argument->flag.option->kind == OPTION_LANGUAGE)
        *language = argument->flag.value;
    return argument->flag.option->kind == OPTION_INPUT &&
           (!same(*language, "none") ||
            matches_any(argument->flag.word, "*.cu *.cpp *.cc *.cxx *.c++ *.c *.C"));
}

Strings sources_of(const Command *command)
{
    Strings sources = {0};
    const char *language = NULL;
    EACH_ARGUMENT (argument, command)
        if (is_source(command, argument, &language))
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

/* A compile that links names its dependency file, and the target in it, after the program. */
static Strings dependency_names(const Command *command)
{
    bool writes = false, has_file = false, has_target = false;
    EACH_ARGUMENT (argument, command) {
        const char *word = argument->flag.word;
        writes |= matches_any(word, "-MD -MMD --generate-*dependencies-with-compile");
        has_file |= matches_any(word, "-MF* --dependency-output*");
        has_target |= matches_any(word, "-M[TQ]* --dependency-target-name*");
    }
    const Argument *output = command_last(command, OPTION_OUTPUT);
    const char *program = output ? output->flag.value : "a.out",
               *dot = strrchr(path_name(program), '.');
    Strings words = {0};
    if (writes && !has_target)
        words = STRINGS(command->driver == DRIVER_CXX ? "-MQ" : "-MT", program);
    if (writes && !has_file)
        strings_extend(
            &words,
            STRINGS("-MF", CONCAT(dot ? slice(program, (size_t)(dot - program)) : program, ".d")));
    return words;
}

Command *command_for_source(const Command *command, size_t index, const char *object)
{
    Command *part = command_copy(command);
    size_t sources = 0;
    const char *language = NULL;
    EACH_ARGUMENT (argument, part) {
        OptionKind kind = argument->flag.option->kind;
        bool is_for_link =
            kind == OPTION_OUTPUT || kind == OPTION_RUN ||
            (command->driver == DRIVER_NVCC &&
             matches_any(argument->flag.word, "-link --link -lib --lib -dlink --device-link"));
        bool is_other = !is_source(part, argument, &language) || sources++ != index;
        if (kind == OPTION_INPUT ? is_other : object && is_for_link)
            command_remove(part, argument);
    }
    if (object) {
        command_append(part, flags_read_for(command->driver, STRINGS("-c", "-o", object)));
        command_append(part, flags_read_for(command->driver, dependency_names(command)));
    }
    return part;
}

Command *command_for_objects(const Command *command, Strings objects)
{
    Command *link = command_copy(command);
    const char *language = NULL;
    EACH_ARGUMENT (argument, link)
        if (is_source(link, argument, &language))
            command_replace(link, argument, flags_read_for(link->driver, STRINGS(*objects.at++)));
    EACH_ARGUMENT (argument, link)
        if (argument->flag.option->kind == OPTION_LANGUAGE)
            command_remove(link, argument);
    return link;
}
