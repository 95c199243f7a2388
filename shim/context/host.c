#include "shim/context/contexts.h"

static Problem *pinned(const Settings *settings, Replacement *replacement)
{
    const char *reason = settings_cite(settings, KEY_HOST_COMPILER);
    const Compiler *compiler = compiler_named(settings_value(settings, KEY_HOST_COMPILER));
    if (compiler && compiler_works(compiler)) {
        *replacement = (Replacement){compiler, reason};
        return NULL;
    }
    Problem *problem = problem_new("host-compiler", "%s names a program that %s", reason,
                                   compiler ? "cannot compile C++" : "is not installed");
    return problem_fix(problem, "export NVCC_SHIM_HOST_COMPILER=auto");
}

/* An older libstdc++ spoils only some modules, so if no compiler fits it, any other will do. */
static const Compiler *find_suited(const Context *context, const Compiler *like, Needs needs,
                                   bool current_compiles)
{
    const Compiler *suited = compiler_suited(needs, like);
    if (!suited && context_download(context, needs.toolkit->version, compiler_wanted_gcc(needs)))
        suited = compiler_suited(needs, like);
    if (suited || current_compiles || !needs.library)
        return suited;
    needs.library = 0;
    return compiler_suited(needs, like);
}

Problem *context_host_compiler(const Context *context, const Compiler *current,
                               const Command *command, Needs needs, Replacement *replacement)
{
    const Settings *settings = &context->settings;
    *replacement = (Replacement){0};
    if (!key_has_keyword(&keys[KEY_HOST_COMPILER], settings_value(settings, KEY_HOST_COMPILER)))
        return pinned(settings, replacement);
    /* Only CUDA source includes the header that checks the compiler. */
    bool is_checked =
        !command_has(command, OPTION_ANY_HOST_COMPILER) && command_cuda_source(command);
    if (!settings_are(settings, KEY_HOST_COMPILER, "auto") ||
        (current && compiler_works(current) && !is_checked))
        return NULL;
    Problem *objection = compiler_objection(current, needs);
    if (!objection)
        return NULL;
    *replacement = (Replacement){
        find_suited(context, current, needs, same(objection->id, "libstdc++")), objection->what};
    if (replacement->compiler)
        return NULL;
    problem_detail(objection, "or", "no installed compiler suits; install g++-%d",
                   compiler_wanted_gcc(needs));
    /* Where it is pasted, `fetch --compiler` may know the toolkit's needs and not the build's. */
    if (compiler_suited((Needs){needs.toolkit}, current))
        problem_fix(objection, "nvcc-shim fetch --gcc %d", compiler_wanted_gcc(needs));
    else
        problem_fix(objection, "nvcc-shim fetch --compiler %s",
                    version_text(needs.toolkit->version));
    note_problem(objection);
    return NULL;
}

const Compiler *context_nvcc_compiler(const Context *context, const Command *command,
                                      const char **name)
{
    const Argument *flag = command_last(command, OPTION_HOST_COMPILER);
    *name = flag ? flag->flag.value : variable("NVCC_CCBIN");
    return *name ? compiler_named(*name)
                 : compiler_default(context->selection.toolkit, context->view);
}

const Command *context_standing_flags(const Context *context)
{
    Strings added = STRINGS("any.cu");
    EACH (setting, context->settings.add)
        strings_extend(&added, setting->words);
    Command *command = NEW(Command);
    command_read(command, added);
    return command;
}

/* conda's Python loads its environment's copy, and any other the system's. */
static int library_of_python(const Torch *torch)
{
    Strings copies = path_expand(path_from(torch_site(torch), "../.."), "libstdc++.so.6");
    strings_extend(&copies, path_expand("/usr", "lib/*-linux-gnu/libstdc++.so.6"));
    strings_extend(&copies, path_expand("/usr", "lib64/libstdc++.so.6"));
    return copies.at ? library_number(copies.at[0]) : 0;
}

Needs context_build_needs(const Context *context)
{
    const Torch *torch = context_fits_torch(context) ? context->torch : NULL;
    const Toolkit *toolkit = context->selection.toolkit;
    return torch ? (Needs){toolkit, torch_standard(torch), library_of_python(torch),
                           torch_first_refused(torch, "CLANG", toolkit->version)}
                 : (Needs){toolkit};
}
