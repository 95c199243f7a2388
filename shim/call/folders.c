#include "shim/call/folders.h"

#include "shim/base/path.h"
#include "shim/base/quote.h"
#include "shim/cuda_root/door.h"
#include "shim/cuda_root/kept.h"
#include "shim/system/build.h"

/* Whether the other files of this build go through the shim too, and are corrected alike. */
static bool rest_follows(const Context *context)
{
    const Build *build = build_of_call();
    if (context->selection.by <= BY_EVIDENCE)
        return true;
    if (!context_torch_builds(context))
        return false;
    if (context->came_by_view || build->is_loose)
        return true;
    const char *plan = build->runner ? build_ninja_file(build->runner) : NULL;
    return after_marker(plan, "\nrule cuda_compile") && !after_marker(plan, ": compile ");
}

/* CXX meets builds that use another toolkit throughout, and never call the shim's nvcc. */
static bool is_another_build(const Call *call, CudaFolders folders)
{
    if (call->command->driver == DRIVER_NVCC || context_torch_builds(&call->context))
        return false;
    EACH (folder, folders)
        if (path_within(folder->path, call->context.view))
            return false;
    const Process *owner = build_of_call()->owner;
    return !owner || !strings_have(kept_builds(), process_link(owner, "cwd"));
}

static Problem *mixed(const Context *context, const CudaFolder *folder)
{
    Problem *problem = problem_new(
        "mixed-folders", "this build uses CUDA %s, but takes the %s of %s from %s",
        toolkit_title(context->selection.toolkit), folder->is_library ? "libraries" : "headers",
        version_text(folder->version), folder->path);
    problem_detail(problem, "why", "%s", context->selection.reason);
    if (context_torch_builds(context))
        return problem_fix(problem, "%s", build_under_run(""));
    problem_detail(problem, "or", "take that directory out of the build's flags");
    return problem_fix(
        problem, "%s",
        build_under_run(CONCAT(
            "--cuda ", shell_word(folder->root ? folder->root : version_text(folder->version)))));
}

/* A directory that holds other software too stays, behind the toolkit's. */
static void redirect(Command *command, const CudaFolder *folder, const char *view)
{
    Argument *argument = folder->argument;
    const char *own = path_join(view, folder->place), *before = flag_text(argument->flag);
    const char *reason = format("%s belongs to CUDA %s, not to this build's toolkit", folder->path,
                                version_text(folder->version));
    if (argument->flag.option->kind == OPTION_INPUT) {
        command_set_value(
            command, argument,
            path_join(own, ends_with(before, ".a") ? "libcudart_static.a" : "libcudart.so"));
    } else if (folder->root) {
        command_set_value(command, argument, replace_all(argument->flag.value, folder->path, own));
    } else {
        const char *word = CONCAT(folder->is_library ? "-L" : "-I", own);
        command_insert(command, argument, flags_read_for(command->driver, STRINGS(word)));
        command_record(command, NULL, word, reason);
        return;
    }
    command_record(command, before, flag_text(argument->flag), reason);
}

Problem *agree_with_folders(Call *call)
{
    const Context *context = &call->context;
    const Toolkit *toolkit = context->selection.toolkit;
    /* Settings may have added or removed one, and the selected release may read one otherwise. */
    CudaFolders folders = call->command->edited || call->command->depends_on_dialect
                              ? cuda_folders_named(call->command, context->door)
                              : context->folders;
    bool own_comes_first[2] = {false};
    EACH (folder, folders) {
        Problem *problem = folder->is_door ? door_check(context->door, toolkit) : NULL;
        if (problem)
            return problem;
        const Option *option = folder->argument->flag.option;
        if (folder->is_door || version_fits(toolkit->version, folder->version)) {
            own_comes_first[folder->is_library] |= matches_any(
                option->long_name ? option->long_name : "", "include-path library-path");
            continue;
        }
        /* The nvcc that would have run anyway makes no mix that was not there before. */
        if ((folder == folders.at && context->selection.by <= BY_PREFERENCE) ||
            is_another_build(call, folders))
            return NULL;
        if (own_comes_first[folder->is_library] && option->kind != OPTION_INPUT)
            continue;
        const char *view = context->view;
        if (!rest_follows(context))
            return mixed(context, folder);
        if (!view && (problem = context_view(context, &view)))
            return problem;
        redirect(call->command, folder, view);
    }
    return NULL;
}
