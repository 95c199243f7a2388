/* A wheel goes to other machines, so what is built for it must not name the state directory. */
#include "shim/call/call.h"

/* What debug information and __FILE__ say in its place. */
#define STATE_NAME "/nvcc-shim"

/* As the shim spells it, and as gcc does once it has resolved the links to a system header. */
static Strings state_spellings(void)
{
    const char *state = state_path("");
    Strings spellings = STRINGS(state);
    if (state && path_real(state))
        strings_add_once(&spellings, path_real(state));
    return spellings;
}

static bool is_in_state(const char *path)
{
    return path && FIND(state, state_spellings(), path_within(path, *state));
}

static void add_word(Command *command, const char *word)
{
    note(DECISION, "added %s, so that the result does not name the state directory", word);
    command_append(command, flags_read_for(command->driver, STRINGS(word)));
}

static void map_file_names(Command *command, const Compiler *host)
{
    if (!matches_any(host->family, "gcc clang") ||
        host->version.major < (same(host->family, "gcc") ? 8 : 10))
        return;
    EACH (state, state_spellings()) {
        const char *flag = CONCAT("-ffile-prefix-map=", *state, "=" STATE_NAME);
        /* nvcc splits its value at commas, and hands it to a shell. */
        if (command->driver == DRIVER_CXX)
            add_word(command, flag);
        else if (!strpbrk(flag, ",'\"\\"))
            add_word(command, CONCAT("-Xcompiler=", shell_word(flag)));
    }
}

static const char *shared_library_of(Flag flag)
{
    if (same(flag.word, "-fopenmp"))
        return "libgomp.so";
    if (flag.option->kind == OPTION_INPUT)
        return strstr(path_name(flag.value), ".so") ? path_name(flag.value) : NULL;
    if (!same(flag.option->long_name, "library") || !flag.value)
        return NULL;
    return *flag.value == ':' ? flag.value + 1 : CONCAT("lib", flag.value, ".so");
}

/*
 * A run path that serves as well as `directory`: it leads to PyTorch's own copies of the libraries
 * that the link takes from there. NULL if one of them has no copy.
 */
static const char *path_to_copies(const Command *command, const char *torch, const char *directory)
{
    Strings directories = STRINGS(torch);
    EACH_ARGUMENT (argument, command) {
        const char *name = shared_library_of(argument->flag);
        if (!name || !path_exists(path_join(directory, name)))
            continue;
        Strings copies = path_expand(torch, CONCAT(name, "*"));
        strings_extend(&copies,
                       path_expand(path_prefix(torch), CONCAT("nvidia/*/lib/", name, "*")));
        if (!copies.count)
            return NULL;
        strings_add_once(&directories, path_parent(copies.at[0]));
    }
    return join(directories, ":");
}

/* One word for the linker, which comes after `previous`. */
static const char *with_copies(const Command *command, const char *torch, const char *previous,
                               const char *word)
{
    const char *list = matches_any(previous, "-rpath --rpath -R") ? word
                       : matches_any(word, "-rpath=* --rpath=*")  ? after_marker(word, "=")
                                                                  : after_prefix(word, "-R");
    Strings entries = split(list, ":");
    if (!FIND(entry, entries, is_in_state(*entry)))
        return word;
    EACH (entry, entries) {
        const char *copies = is_in_state(*entry) ? path_to_copies(command, torch, *entry) : NULL;
        *entry = copies ? copies : *entry;
    }
    return CONCAT(slice(word, (size_t)(list - word)), join(entries, ":"));
}

static void move_run_paths(Command *command, const char *torch)
{
    const char *previous = "";
    EACH_ARGUMENT (argument, command) {
        Flag flag = argument->flag;
        const char *listed = after_prefix(flag.word, "-Wl,");
        const char *asked = listed                                ? listed
                            : after_prefix(flag.word, "-Xlinker") ? flag.value
                                                                  : NULL;
        Strings words = {0};
        EACH (word, split(asked, ",")) {
            PUSH(words, with_copies(command, torch, previous, *word));
            previous = *word;
        }
        const char *moved = join(words, ",");
        if (same(moved, join(split(asked, ","), ",")))
            continue;
        Flags flags = flags_read_for(command->driver, listed ? STRINGS(CONCAT("-Wl,", moved))
                                                             : STRINGS("-Xlinker", moved));
        command_replace(command, argument, flags);
        command_record(
            command, flag_text(flag), flag_text(flags.at[0]),
            "a wheel must not need the state directory, and PyTorch has these libraries");
    }
}

/* A fetched gcc gives all that it links a run path to its own libraries. */
static void drop_compilers_run_path(Command *command, const char *torch, const Compiler *host)
{
    const char *program = path_real(host->program);
    if (!is_in_state(program))
        return;
    const char *own = path_join(path_prefix(program), "lib");
    Strings files = path_expand(own, "gcc/*/*/specs");
    const char *specs = files.count ? file_text(files.at[0], MIB) : NULL;
    const char *rule = after_marker(specs, "%{!static:-rpath ");
    if (!rule || !path_to_copies(command, torch, own))
        return;
    const char *copy = CONCAT(files.at[0], ".without-rpath");
    if (file_ensure(copy, replace_all(specs, CONCAT("-rpath ", before_any(rule, "}")), ""), 0666))
        add_word(command, CONCAT("-specs=", copy));
}

void hide_state_directory(Call *call)
{
    Command *command = call->command;
    const Build *build = build_of_call();
    if (!is_in_state(variable("CUDA_HOME")) || !build->python || !process_is_setup(build->python))
        return;
    const char *name;
    const Compiler *host = command->driver == DRIVER_CXX
                               ? compiler_at(call->compiler)
                               : context_nvcc_compiler(&call->context, command, &name);
    if (!host)
        return;
    if (command_input(command, "*.cu *.c " CXX_SOURCES))
        map_file_names(command, host);
    /* Without PyTorch nothing else may hold the libraries, so the run paths stay. */
    const char **torch = FIND(directory, command_values(command, OPTION_LIBRARY_PATH),
                              ends_with(*directory, "/torch/lib"));
    if (!torch || command_has(command, OPTION_COMPILE))
        return;
    move_run_paths(command, *torch);
    if (command->driver == DRIVER_CXX)
        drop_compilers_run_path(command, *torch, host);
}
