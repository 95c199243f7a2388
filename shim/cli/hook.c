/* `hook`: what the import hook in python/ asks for. */
#include "shim/call/announce.h"
#include "shim/cli/cli.h"
#include "shim/context/environment.h"
#include "shim/context/variables.h"
#include "shim/cuda_root/view.h"
#include "shim/system/build.h"

#include <stdio.h>

/*
 * Applications import cpp_extension too, so only a build is told what happens. With no toolkit that
 * fits, the others get the usual one's view, whose nvcc refuses to compile against this PyTorch.
 */
int command_hook(const Invocation *invocation)
{
    bool is_build = build_is_starting();
    variables_restore(key_variable(&keys[KEY_CUDA]));
    Context context;
    Request request = {context_root_on_path(), .torch_folder = invocation->operands.at[0],
                       .starts_build = true,
                       .download = is_build ? DOWNLOAD_IF_SET : DOWNLOAD_NEVER};
    Problem *problem = context_resolve(&context, request);
    if (!context_torch_builds(&context) || context_is_disabled(&context))
        return 0;
    if (problem && same(problem->id, "settings"))
        stop(problem);
    if (problem && (is_build || !context.selection.missing.major))
        problem_print(problem);
    if (problem) {
        const char *nvcc = variable("CUDA_HOME") ? discover_nvcc_at(variable("CUDA_HOME")) : NULL;
        context.selection = select_without_shim(nvcc);
    }
    if (!context.selection.toolkit)
        return 0;
    Environment environment;
    const char *earlier = request.root ? view_nvcc(request.root) : NULL;
    stop_on(environment_apply(&context, &environment));
    if (!problem &&
        (environment.overridden.count || !same(earlier, context.selection.toolkit->nvcc)))
        note(NOTICE, "%s", environment_text(&context, &environment));
    announce_notes(&context.settings, is_build);
    Strings changes = variables_changed();
    EACH (entry, changes)
        fwrite(*entry, 1, strlen(*entry) + 1, stdout);
    return 0;
}
