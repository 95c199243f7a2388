#include "shim/call/call.h"

bool is_stream(const char *path)
{
    struct stat status;
    return same(path, "-") || after_prefix(path, "/proc/") ||
           (after_prefix(path, "/dev/") && !same(path, "/dev/null") &&
            !after_prefix(path, "/dev/shm/")) ||
           (stat(path, &status) == 0 && S_ISFIFO(status.st_mode));
}

Outputs outputs_of(const Command *command)
{
    Outputs outputs = {.are_objects = command_has(command, OPTION_COMPILE)};
    const char *suffix = outputs.are_objects                  ? ".o"
                         : command_has(command, OPTION_PTX)   ? ".ptx"
                         : command_has(command, OPTION_CUBIN) ? ".cubin"
                                                              : NULL;
    const char *directory = ".";
    Strings names = STRINGS(suffix ? NULL : "a.out");
    EACH_ARGUMENT (argument, command) {
        const char *value = argument->flag.value;
        if (value && same(argument->flag.option->long_name, "output-directory"))
            directory = value;
        if (suffix && argument->flag.option->kind == OPTION_INPUT) {
            const char *name = path_name(value), *dot = strrchr(name, '.');
            PUSH(names, CONCAT(dot ? slice(name, (size_t)(dot - name)) : name, suffix));
        }
    }
    const Argument *given = command_last(command, OPTION_OUTPUT);
    if (given)
        names = STRINGS(given->flag.value);
    EACH (name, command_has(command, OPTION_PREPROCESS) ? (Strings){0} : names) {
        const char *path = given ? *name : path_join(directory, *name);
        if (!is_stream(path) && !same(path, "/dev/null"))
            PUSH(outputs.paths, in_real_directory(path));
    }
    return outputs;
}

Strings linked_files(const Command *command)
{
    Strings paths = {0};
    bool links = !command_has(command, OPTION_COMPILE);
    EACH (input, command_values(command, OPTION_INPUT))
        if (links && !matches_any(*input, "*.cu *.c " CXX_SOURCES))
            PUSH(paths, in_real_directory(*input));
    return paths;
}

void outputs_claim(Outputs *outputs, const Record *record)
{
    outputs->record = record;
    EACH (path, outputs->paths) {
        PUSH(outputs->stamps, file_stamp(*path));
        if (outputs->are_objects)
            record_list(record, LISTED_WRITING, *path);
    }
}

void outputs_list(const Outputs *outputs)
{
    for (size_t i = 0; i < outputs->stamps.count; i++) {
        const char *path = outputs->paths.at[i];
        if (path_exists(path) && !same(file_stamp(path), outputs->stamps.at[i]))
            record_list(outputs->record, outputs->are_objects ? LISTED_OBJECT : LISTED_PRODUCT,
                        path);
    }
}
