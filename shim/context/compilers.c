#include "shim/context/contexts.h"

#define COMPILER_NAMES                                                                             \
    "[cg]++ [cg]++[-0-9]* cc gcc gcc[-0-9]* clang clang++ clang-[0-9]* clang++-[0-9]*"

/* CXX can be a command, such as "ccache g++ -m64". */
typedef struct {
    const char *launcher, *name;
    Strings flags;
} CompilerCommand;

static CompilerCommand read_command(const char *text)
{
    Strings words = is_program(text) ? STRINGS(text) : split(text, " ");
    CompilerCommand command = {.name = text};
    size_t next = words.count > 1 && matches_any(path_name(words.at[0]), "ccache sccache distcc");
    if (next)
        command.launcher = find_program(words.at[0]);
    if (words.at) {
        command.name = words.at[next];
        command.flags = strings_from(words.at + next + 1);
    }
    /* Through a directory of links, a cache runs under the compiler's name. */
    const char *program = find_program(command.name);
    if (program && is_compiler_cache(program))
        command.launcher = path_real(program);
    else if (program && !command.launcher)
        command.launcher = cxx_driver_real_compiler(program).launcher;
    return command;
}

/*
 * Any other program, such as mpicxx or Kokkos' nvcc_wrapper, does more than compile, so no compiler
 * can take its place. A script is one too, unless it is what PATH has under a compiler's name.
 */
static bool is_wrapper(CompilerCommand command)
{
    const char *name = path_name(command.name), *after_target = after_marker(name, "-linux-");
    bool is_script = strchr(command.name, '/') && is_program(command.name) &&
                     program_kind(command.name) == PROGRAM_SCRIPT;
    if (after_target && !matches_any(after_target, COMPILER_NAMES))
        after_target = after_marker(after_target, "-");
    return is_script || !matches_any(after_target ? after_target : name, COMPILER_NAMES);
}

const char *compilers_release(const char *variable_name, const char *usual)
{
    const char *name = read_command(variable(variable_name) ? variable(variable_name) : usual).name;
    const Compiler *compiler =
        is_wrapper((CompilerCommand){.name = path_name(name)}) ? NULL : compiler_named(name);
    return compiler ? format("%s %d", compiler->family, compiler->version.major) : path_name(name);
}

/* NULL for a wrapper that does not take g++'s options, which the driver would misread. */
static const Compiler *compiler_for_driver(CompilerCommand command)
{
    const Compiler *compiler = compiler_named(command.name);
    return compiler && (compiler_works(compiler) || !is_wrapper(command)) ? compiler : NULL;
}

/* The user's cache goes behind the driver, where it sees the command that really runs. */
static Problem *stand_in_front(const char *variable_name, CompilerCommand command,
                               const char *compiler, const char *view)
{
    const char *driver;
    /* With no CXX, Inductor would have run g++, and it chooses its flags by that name. */
    bool is_usual = !variable(variable_name) && same(path_name(compiler), "c++") &&
                    same(compiler_at(compiler)->family, "gcc");
    Problem *problem = cxx_driver_place(view, (RealCompiler){compiler, command.launcher},
                                        is_usual ? "g++" : path_name(compiler), &driver);
    if (problem)
        return problem;
    /* PyTorch judges a compiler as clang only when CXX starts with that word. */
    if (after_prefix(path_name(driver), "clang")) {
        Strings folders = path_folders();
        folders.at[0] = CONCAT(folders.at[0], ":", path_parent(driver));
        variable_set("PATH", join(folders, ":"));
        driver = path_name(driver);
    }
    variable_lend(variable_name,
                  CONCAT(driver, command.flags.count ? " " : NULL, join(command.flags, " ")));
    return NULL;
}

static Problem *settle_cc(const Context *context, const Compiler *replacement, const char *view)
{
    if (replacement && !strstr(path_name(compiler_c_driver(replacement)), "++") &&
        !(variable("CC") && is_wrapper(read_command(variable("CC")))))
        variable_lend("CC", compiler_c_driver(replacement));
    if (!context_fits_torch(context) || !torch_compiles_with_cc(context->torch))
        return NULL;
    bool is_idle = !variable("CC");
    CompilerCommand command = read_command(is_idle ? "gcc" : variable("CC"));
    const Compiler *compiler = compiler_for_driver(command);
    Problem *problem = compiler ? stand_in_front("CC", command, compiler->program, view) : NULL;
    if (compiler && !problem && is_idle)
        variable_lend(IDLE_CC_VARIABLE, variable("CC"));
    return problem;
}

/* The newest PyTorch puts a cache in front of each compiler. Kept objects take its place, and
 * without them it serves as well behind the shim. */
static Problem *settle_launcher(const Context *context)
{
    const char *launcher;
    Problem *problem = launcher_find(&context->settings, &launcher);
    const char *unasked = find_program("ccache")    ? "ccache"
                          : find_program("sccache") ? "sccache"
                                                    : NULL;
    if (unasked && context->torch && torch_wraps_compilers(context->torch)) {
        variable_lend("TORCH_NO_COMPILER_WRAPPER", "1");
        if (!context->settings.chosen[KEY_LAUNCHER] &&
            settings_are(&context->settings, KEY_SPEED, "off"))
            variable_lend(key_variable(&keys[KEY_LAUNCHER]), unasked);
    }
    if (launcher)
        variables_put(launcher_variables());
    return problem;
}

/* PyTorch checks CXX against the toolkit in Python, before any nvcc can step in. */
Problem *compilers_apply(const Context *context, const char *view)
{
    CompilerCommand command = read_command(variable("CXX") ? variable("CXX") : "c++");
    const Compiler *current = compiler_for_driver(command);
    /* A setting may name a compiler for any wrapper that stands for g++. */
    bool is_named = !settings_are(&context->settings, KEY_HOST_COMPILER, "auto");
    Replacement replacement = {0};
    Problem *problem = NULL;
    if (!is_wrapper(command) || (current && is_named))
        problem = context_host_compiler(context, current, context_standing_flags(context),
                                        context_build_needs(context), &replacement);
    if (problem || (problem = settle_launcher(context)))
        return problem;
    const Compiler *chosen = replacement.compiler;
    if (chosen)
        note(NOTICE, "CXX is now %s: %s", compiler_cxx_driver(chosen), replacement.reason);
    const char *compiler = chosen ? compiler_cxx_driver(chosen) : current ? current->program : NULL;
    if (compiler && (problem = stand_in_front("CXX", command, compiler, view)))
        return problem;
    return settle_cc(context, chosen, view);
}
