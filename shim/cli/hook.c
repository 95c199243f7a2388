/*
 * `hook`: what the import hook in python/ asks for. A variable names the occasion: "import", a
 * "question" about what a build would get, or the directory of a build that is about to start.
 */
#include "shim/call/call.h"
#include "shim/cli/cli.h"

static int answer(Strings entries)
{
    EACH (entry, entries)
        fwrite(*entry, 1, strlen(*entry) + 1, stdout);
    return 0;
}

/*
 * Only a setup.py is shown what happens. With no toolkit that fits, the others get the usual one's
 * view, whose nvcc refuses to compile against this PyTorch.
 */
int command_hook(const Invocation *invocation)
{
    /* A hook that an earlier release stored names no occasion, and asks only this once. */
    const char *occasion = variable("_NVCC_SHIM_HOOK"), *folder = invocation->operands.at[0];
    bool is_import = !occasion || same(occasion, "import"), is_silent = same(occasion, "question");
    bool is_setup = is_import && build_is_starting();
    if (is_import)
        refresh_enabled_hook();
    if (is_import && occasion && !is_setup) {
        const Torch *torch = torch_at(folder, TORCH_LOADED, "");
        return torch && torch->cuda.major ? answer(STRINGS("_NVCC_SHIM_LATER")) : 0;
    }
    variables_restore(key_variable(&keys[KEY_CUDA]));
    Context context;
    Request request = {context_root_on_path(), .torch_folder = folder, .starts_build = true,
                       .download = is_setup ? DOWNLOAD_IF_SET : DOWNLOAD_NEVER};
    Problem *problem = context_resolve(&context, request);
    if (!context_torch_builds(&context) || context_is_disabled(&context))
        return 0;
    if (problem && !is_silent && (is_setup || !context.selection.missing.major))
        problem_print(problem);
    if (problem && same(problem->id, "settings"))
        return 1;
    Version missing = context.selection.missing;
    if (problem) {
        const char *nvcc = variable("CUDA_HOME") ? discover_nvcc_at(variable("CUDA_HOME")) : NULL;
        context.selection = select_without_shim(nvcc);
    }
    if (!context.selection.toolkit)
        return 0;
    Environment environment;
    const char *earlier = request.root ? view_nvcc(request.root) : NULL;
    Problem *unusable = environment_apply(&context, &environment);
    if (is_silent)
        return unusable ? 1 : answer(variables_changed());
    stop_on(unusable);
    if (!problem &&
        (environment.overridden.count || !same(earlier, context.selection.toolkit->nvcc)))
        note(NOTICE, "%s", environment_text(&context, &environment));
    /* A JIT build that a setup.py starts is part of that one. */
    bool is_part = build_is_starting();
    /* What was asked for decides whether old outputs will do, even where it is not installed. */
    Toolkit asked = *context.selection.toolkit;
    asked.version = problem && missing.major ? missing : asked.version;
    context.selection.toolkit = &asked;
    if (!is_import)
        decision_outdate(&context, is_part ? path_absolute(".") : occasion, is_part);
    announce_notes(&context.settings, is_setup);
    return answer(variables_changed());
}
