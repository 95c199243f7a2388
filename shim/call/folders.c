#include "shim/call/call.h"

/* PyTorch's build.ninja has the rule `compile` for the files that go to g++. */
static bool has_only_cuda_sources(const Process *runner)
{
    const char *directory = runner ? process_link(runner, "cwd") : NULL;
    const char *plan = directory ? file_text(path_join(directory, "build.ninja"), MIB) : NULL;
    return after_marker(plan, "\nrule cuda_compile") && !after_marker(plan, ": compile ");
}

/* Whether the other files of this build go through the shim too, and are corrected alike. */
static bool rest_follows(const Context *context)
{
    const Build *build = build_of_call();
    return context->selection.by <= BY_EVIDENCE ||
           (context_torch_builds(context) &&
            (context->came_by_view || build->is_loose || has_only_cuda_sources(build->runner)));
}

/* CXX meets builds with their own toolkit, such as Triton's, that never call the shim's nvcc. */
static bool is_another_build(const Call *call, CudaFolders folders)
{
    const Context *context = &call->context;
    const Build *build = build_of_call();
    if (call->command->driver == DRIVER_NVCC ||
        (context->torch && context->torch->role == TORCH_INCLUDED) ||
        FIND(folder, folders, path_within(folder->path, context->view)) ||
        (context_torch_builds(context) && build_is_starting()))
        return false;
    return build->is_loose || !FIND(record, records_load(),
                                    same((*record)->root, build->root) &&
                                        *(*record)->decision.release && !*(*record)->is_of_run);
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

/* The door moves on, and a program must go on loading the runtime that it was built with. */
static Problem *pin_run_time_paths(Call *call)
{
    EACH_ARGUMENT (argument, call->command) {
        const Option *option = argument->flag.option;
        const char *before = flag_text(argument->flag), *view;
        bool reaches_linker =
            option->kind == OPTION_HOST_FLAGS || option->kind == OPTION_UNKNOWN ||
            (option->long_name && after_prefix(option->long_name, "linker-option"));
        const char *door = FIRST(item, split(reaches_linker ? before : NULL, " ,=:\""),
                                 matches_any(*item, "/*/lib64 /*/lib64/") &&
                                         is_door(path_parent(path_absolute(*item)))
                                     ? *item
                                     : NULL);
        if (!door)
            continue;
        Problem *problem = context_view(&call->context, &view);
        if (problem)
            return problem;
        Strings words = {0};
        flag_append_words(argument->flag, &words);
        EACH (word, words)
            *word = replace_all(*word, door, path_join(view, "lib64"));
        command_replace(call->command, argument, flags_read_for(call->command->driver, words));
        command_record(call->command, before, join(words, " "),
                       CONCAT(door, " may show another toolkit by the time that the program runs"));
    }
    return NULL;
}

static Problem *redirect_folders(Call *call)
{
    const Context *context = &call->context;
    const Toolkit *toolkit = context->selection.toolkit;
    /* Read anew, since settings may have added or removed one. */
    CudaFolders folders = cuda_folders_named(call->command, context->door);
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

Problem *agree_with_folders(Call *call)
{
    Problem *problem = redirect_folders(call);
    return problem ? problem : pin_run_time_paths(call);
}
