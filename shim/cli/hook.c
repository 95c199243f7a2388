/*
 * `hook`: what the import hook in python/ asks for. A variable names the occasion:
 *
 *   import      the extension builder is being imported
 *   question    what would a build get?
 *   /DIRECTORY  a build is about to start there
 *   any-gpu     a build script asks whether there is a GPU, and PyTorch sees none
 *   which-gpus  the same, from a script that goes on to ask about that GPU
 *   key         pip needs the name of this decision, for its cache of wheels
 *   is-on       is the shim not disabled?
 *   say TEXT    a notice
 */
#include "shim/call/call.h"
#include "shim/cli/cli.h"

static int answer(Strings entries)
{
    EACH (entry, entries)
        fwrite(*entry, 1, strlen(*entry) + 1, stdout);
    return 0;
}

static int pass_notice_on(const char *text)
{
    Settings settings;
    if (settings_load(&settings, process_start_folders(working_folder())))
        return 1;
    note(NOTICE, "%s", text);
    announce_notes(&settings, true);
    return 0;
}

static int answer_whether_on(void)
{
    Settings settings;
    bool is_on = !settings_load(&settings, process_start_folders(working_folder())) &&
                 !settings_are(&settings, KEY_DISABLE, "1");
    return answer(STRINGS(is_on ? "ON" : NULL));
}

static int answer_key(const char *folder)
{
    variables_restore(key_variable(&keys[KEY_CUDA]));
    Context context;
    Environment environment;
    Request request = {context_root_on_path(), .torch_folder = *folder ? folder : NULL,
                       .starts_build = true, .reads_variables = !*folder};
    bool is_decided = !context_resolve(&context, request) && context.selection.toolkit &&
                      !environment_apply(&context, &environment);
    return answer(STRINGS(CONCAT("KEY=", is_decided ? decision_key(&context) : torch_id(folder))));
}

static int answer_gpus(const char *folder, bool needs_names)
{
    Context context;
    Request request = {context_root_on_path(), .torch_folder = folder, .starts_build = true,
                       .download = DOWNLOAD_IF_SET};
    if (gpus_are_turned_off())
        return 0;
    Problem *problem = context_resolve(&context, request);
    if (!context_torch_builds(&context) || context_is_disabled(&context))
        return 0;
    Strings numbers = {0};
    EACH (gpu, context_named_gpus(&context))
        PUSH(numbers, format("%d", gpu->number));
    bool has_toolkit = !problem && context.selection.toolkit;
    bool is_answered = has_toolkit && (numbers.count || !needs_names);
    if (is_answered)
        note(NOTICE,
             "there is no GPU here, but setup.py is told of %s, so that it builds its CUDA half",
             numbers.count ? archs_text(context_named_gpus(&context), " and ") : "one");
    else if (has_toolkit)
        note_problem(problem_fix(
            problem_detail(problem_new("no-gpus", "setup.py asks which GPU to build for, and there "
                                                  "is none here; it may fail, or leave CUDA out"),
                           "next", "in the fix, put your GPUs' compute capabilities for 8.6"),
            "NVCC_SHIM_GPUS=8.6 %s", build_under_run("")));
    else
        note_problem(
            problem_fix(problem_new("no-toolkit", "setup.py may leave its CUDA half out: "
                                                  "there is no GPU, and no toolkit that fits"),
                        "%s", build_under_run("--fetch")));
    announce_notes(&context.settings, true);
    return is_answered ? answer(STRINGS(CONCAT("GPUS=", join(numbers, " ")))) : 0;
}

/*
 * Only a setup.py is shown what happens. With no toolkit that fits, the others get the usual one's
 * view, whose nvcc refuses to compile against this PyTorch.
 */
static int answer_variables(const char *folder, const char *occasion)
{
    /* A hook that an earlier release stored names no occasion, and asks only this once. */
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

int command_hook(const Invocation *invocation)
{
    const char *occasion = variable("_NVCC_SHIM_HOOK"), *folder = invocation->operands.at[0];
    if (occasion && after_prefix(occasion, "say "))
        return pass_notice_on(after_prefix(occasion, "say "));
    if (same(occasion, "is-on"))
        return answer_whether_on();
    if (same(occasion, "key"))
        return answer_key(folder);
    if (same(occasion, "any-gpu") || same(occasion, "which-gpus"))
        return answer_gpus(folder, same(occasion, "which-gpus"));
    return answer_variables(folder, occasion);
}
