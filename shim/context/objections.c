#include "shim/context/contexts.h"

const char *torch_needs(const Torch *torch)
{
    return CONCAT("PyTorch ", torch->version, " needs CUDA ", version_text(torch->cuda));
}

Problem *none_matches(const char *need, Version version, const Torch *torch, Toolkits found)
{
    Strings usable = {0};
    EACH (toolkit, found)
        if (!(*toolkit)->defect)
            strings_add_once(&usable, version_text((*toolkit)->version));
    Problem *problem = usable.count
                           ? problem_new("no-toolkit", "%s, but only %s %s installed", need,
                                         join(usable, ", "), usable.count > 1 ? "are" : "is")
                           : problem_new("no-toolkit", "%s, but no toolkit is installed", need);
    if (torch)
        problem_detail(problem, "PyTorch", "%s", torch->folder);
    EACH (each, found) {
        const Toolkit *toolkit = *each;
        if (toolkit->defect)
            problem_detail(problem, "skipped", "%s: %s", toolkit_title(toolkit), toolkit->defect);
        else
            problem_detail(problem, "found", "%s", toolkit_title(toolkit));
    }
    const char *fetch = CONCAT("nvcc-shim fetch ", version.major ? version_text(version) : "13");
    /* Only a Python tells `run` which PyTorch's wheels can make the download small. */
    Strings words = build_command();
    if (!torch || !words.at || !matches_any(path_name(words.at[0]), "python* pip* uv"))
        return problem_fix(problem, "%s", fetch);
    problem_detail(problem, "or", "%s, for the whole toolkit", fetch);
    return problem_fix(problem, "%s", build_under_run("--fetch"));
}

Problem *against_torch(const Torch *torch, const Toolkit *toolkit, const char *reason,
                       const Settings *settings, Version better)
{
    const Setting *pin =
        settings_are(settings, KEY_CUDA, "torch") ? NULL : settings->chosen[KEY_CUDA];
    Problem *problem =
        problem_new(pin ? "pin-against-torch" : "view-against-torch", "%s, but this build uses %s",
                    torch_needs(torch), toolkit_title(toolkit));
    problem_detail(problem, "PyTorch", "%s", torch->folder);
    problem_detail(problem, "why", "%s", pin ? settings_cite(settings, KEY_CUDA) : reason);
    if (pin && pin->file)
        return problem_fix(problem, "nvcc-shim pin --file %s torch", shell_word(pin->file->path));
    if (pin && !build_command().count)
        return problem_fix(problem, "unset %s", key_variable(pin->key));
    return problem_fix(problem, "%s",
                       build_under_run(CONCAT("--fetch --cuda ", version_text(better))));
}

Problem *set_up_again(Problem *problem, Configured configured)
{
    const char *folder = shell_word(configured.folder);
    if (!configured_nvcc(configured.folder))
        return problem_fix(problem, "meson setup --wipe %s", folder);
    problem_detail(problem, "then", "set it up again with cmake");
    return problem_fix(problem,
                       "cmake --build %s --target clean && rm -r %s/CMakeCache.txt %s/CMakeFiles",
                       folder, folder, folder);
}

Problem *against_configured(Configured configured, const Toolkit *toolkit, const char *reason)
{
    Problem *problem =
        problem_new("configured", "%s was set up for CUDA %s, but this compile would use %s",
                    configured.folder, version_text(configured.release), toolkit_title(toolkit));
    problem_detail(problem, "why", "%s", reason);
    problem_detail(problem, "or", "keep to the old toolkit: export NVCC_SHIM_CUDA=%s",
                   version_text(configured.release));
    return set_up_again(problem, configured);
}

Problem *view_outlived(const char *view, const Toolkit *toolkit)
{
    Version made_for = view_release(view);
    Problem *problem = NULL;
    if (toolkit->defect)
        problem =
            problem_new("toolkit-changed", "this build was set up for the toolkit in %s, but %s",
                        toolkit->root, toolkit->defect);
    else if (made_for.major && version_compare(made_for, toolkit->version) != 0)
        problem = problem_new("toolkit-changed",
                              "this build was set up for CUDA %s, which has changed to %s",
                              version_text(made_for), toolkit_title(toolkit));
    if (!problem)
        return NULL;
    return problem_fix(problem, "%s",
                       build_command().count ? build_under_run("") : "eval \"$(nvcc-shim env)\"");
}

Problem *isolated_from(const Torch *outer, const Torch *torch, Problem *problem)
{
    const char *what = format("this isolated build brought PyTorch %s, and the environment has %s, "
                              "which cannot import the result",
                              torch->version, outer->version);
    if (problem)
        problem_detail(problem, "why", "%s", what);
    Strings words = {0}, typed = build_command();
    bool is_placed = false;
    EACH (word, typed) {
        PUSH(words, *word);
        if (!is_placed && (is_placed = matches_any(*word, "install wheel sync add run")))
            PUSH(words, "--no-build-isolation");
    }
    return problem_fix(problem ? problem : problem_new("isolated-build", "%s", what),
                       "nvcc-shim run -- %s", shell_line(words));
}
