/* `run`, `env` and `hook`: three ways to hand a build the same environment. */
#include "shim/base/child.h"
#include "shim/base/path.h"
#include "shim/base/quote.h"
#include "shim/cli/context.h"
#include "shim/context/environment.h"
#include "shim/pytorch/python.h"

#include <errno.h>
#include <stdio.h>

enum { CANNOT_RUN = 126, NOT_FOUND = 127 };

/* As uv chooses: --python, the active environment, then a .venv here or above. */
static const char *python_of_uv(Strings words)
{
    EACH (word, words) {
        const char *value = same(*word, "--python") || same(*word, "-p")
                                ? word[1]
                                : after_prefix(*word, "--python=");
        if (value && python_at(value))
            return python_at(value);
    }
    if (variable("VIRTUAL_ENV") || variable("CONDA_PREFIX"))
        return environment_python();
    for (const char *folder = working_folder(); folder && !same(folder, "/");
         folder = path_parent(folder))
        if (is_folder(path_join(folder, ".venv")))
            return python_at(path_join(folder, ".venv"));
    return NULL;
}

/* The Python that the command will build with, when it is pip, uv or Python itself. */
static const char *python_of_command(Strings words)
{
    const char *program = find_program(words.at[0]);
    if (!program)
        return NULL;
    return same(path_name(program), "uv") ? python_of_uv(words) : python_behind(program);
}

static Strings build_variables(Context *context, const Invocation *invocation)
{
    if (settings_are(&context->settings, KEY_DISABLE, "1"))
        return (Strings){0};
    stop_on(context_require_toolkit(context));
    const Toolkit *toolkit = context->selection.toolkit;
    Environment environment;
    stop_on(environment_for(&context->settings, context->torch, toolkit, &environment));
    stop_on(environment.bad_arch_list);
    /* A pin that names the view's own nvcc outranks every .nvccrc that the build will meet. */
    if (invocation->options[CLI_CUDA])
        PUSH(environment.variables, CONCAT(key_variable(&keys[KEY_CUDA]), "=", toolkit->nvcc));
    context_tell(context, true);
    return environment.variables;
}

int command_run(const Invocation *invocation)
{
    Context context;
    context_take_cuda_option(invocation);
    stop_on(context_load(&context));
    const char *python = python_of_command(invocation->operands);
    Torch *own = python ? torch_of_python(python, TORCH_BUILDING) : NULL;
    context.torch = own ? own : context.torch;

    Child child = {.words = invocation->operands, .changes = build_variables(&context, invocation)};
    /* The command is looked up on the new PATH, so that `run -- nvcc` is the view's. */
    EACH (change, child.changes)
        if (after_prefix(*change, "PATH=") && !strchr(child.words.at[0], '/'))
            child.program =
                find_program_in(search_folders(after_prefix(*change, "PATH=")), child.words.at[0]);
    child_exec(&child);
    int error = errno;
    problem_print(problem_fix(problem_new("cannot run %s: %s", child.words.at[0], strerror(error)),
                              "name a program on PATH; for shell code, use sh -c"));
    return error == ENOENT ? NOT_FOUND : CANNOT_RUN;
}

static bool is_for_fish(const char *shell)
{
    Processes ancestors = process_ancestors();
    if (!shell)
        return ancestors.count && same(ancestors.at->name, "fish");
    if (!matches_any(shell, "bash zsh sh fish"))
        cli_usage_error(
            problem_fix(problem_new("unknown shell '%s'", shell), "name bash, zsh, sh or fish"));
    return same(shell, "fish");
}

int command_env(const Invocation *invocation)
{
    bool for_fish = is_for_fish(invocation->options[CLI_SHELL]);
    Context context;
    context_take_cuda_option(invocation);
    stop_on(context_load(&context));
    Strings variables = build_variables(&context, invocation);
    EACH (entry, variables) {
        const char *name = slice(*entry, strcspn(*entry, "=")), *value = after_marker(*entry, "=");
        if (for_fish)
            printf("set -gx %s %s;\n", name, fish_word(value));
        else
            printf("export %s=%s;\n", name, shell_word(value));
    }
    return 0;
}

/*
 * Applications import cpp_extension too, so a missing toolkit is told only to a build. The others
 * get the usual toolkit's view, whose nvcc refuses to compile against this PyTorch.
 */
int command_hook(const Invocation *invocation)
{
    Context context;
    stop_on(context_load(&context));
    context.torch = torch_at(invocation->operands.at[0], TORCH_LOADED, "being imported");
    if (!context.torch || !context.torch->cuda.major ||
        settings_are(&context.settings, KEY_DISABLE, "1"))
        return 0;
    const Process *caller = process_python_caller();
    bool is_build = caller && process_is_build(caller);
    Problem *problem = is_build ? context_require_toolkit(&context) : context_select(&context);
    if (problem && (is_build || !context.selection.missing.major))
        problem_print(problem);
    if (problem) {
        context.selection = select_without_shim(
            variable("CUDA_HOME") ? discover_nvcc_at(variable("CUDA_HOME")) : NULL);
    }
    if (!context.selection.toolkit)
        return 0;
    Environment environment;
    stop_on(
        environment_for(&context.settings, context.torch, context.selection.toolkit, &environment));
    if (environment.bad_arch_list)
        problem_print(environment.bad_arch_list);
    if (is_build)
        context_tell(&context, true);
    EACH (entry, environment.variables)
        fwrite(*entry, 1, strlen(*entry) + 1, stdout);
    return 0;
}
