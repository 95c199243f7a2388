/* `pin` and `trust`: the commands that write for a .nvccrc. */
#include "shim/call/call.h"
#include "shim/cli/cli.h"

/* What would be selected if nothing were pinned. */
static const char *fitting_version(Request request)
{
    Context context;
    request.ignores_pin = request.is_for_extension = true;
    Problem *problem = context_resolve(&context, request);
    notes_take();
    if (context.selection.missing.major)
        return version_text(context.selection.missing);
    const char *view;
    stop_on(problem);
    if (!context.selection.toolkit)
        stop(context_view(&context, &view));
    return version_text(context.selection.toolkit->version);
}

/* The pin is written, so nothing that follows from it is an error of this command. */
static void warn_of_consequences(Request request, const char *path)
{
    Context context;
    Problem *problem = context_resolve(&context, request);
    notes_take();
    const Torch *torch = context.torch;
    Version pinned =
        context.selection.toolkit ? context.selection.toolkit->version : context.selection.missing;
    if (torch && torch->cuda.major && pinned.major && pinned.major != torch->cuda.major) {
        Problem *mismatch =
            problem_new("pin-against-torch", "%s, so its extensions will not build under this pin",
                        torch_needs(torch));
        note_problem(problem_fix(mismatch, "nvcc-shim pin --file %s torch", shell_word(path)));
    }
    Set roots = set_of(STRINGS(path_absolute(".")));
    EACH (record, records_load())
        if (same(nearest_settings_path((*record)->start), path))
            set_add(&roots, (*record)->root);
    EACH (root, roots.items)
        if (!problem && context.selection.toolkit)
            decision_outdate(&context, *root, false);
    problem = problem ? problem : move_own_door(request);
    if (problem)
        note_problem(problem);
    announce_notes(&context.settings, true);
}

int command_pin(const Invocation *invocation)
{
    Request request = request_of(invocation);
    request.root = NULL;
    const char *typed =
        invocation->operands.at ? invocation->operands.at[0] : fitting_version(request);
    Setting setting = {.key = &keys[KEY_CUDA]};
    if (setting_read(&setting, typed) || strpbrk(setting.value, "\r\n\""))
        cli_usage_error(problem_fix(problem_new("usage", "cannot pin '%s'", typed), "name %s",
                                    key_values(setting.key)));
    if (*setting.value == '/' && !discover_nvcc_at(setting.value))
        stop(problem_fix(problem_new("no-toolkit", "%s holds no bin/nvcc", setting.value),
                         "nvcc-shim list"));

    const char *given = invocation->options[CLI_FILE],
               *path = path_absolute(given ? given : ".nvccrc");
    const char *hidden = path_exists(path) ? NULL : nearest_settings_path(path_parent(path));
    stop_on(pin_write(path, setting.value));
    say("pinned cuda = %s in %s", setting.value, path);
    if (hidden)
        say("in this directory it takes the place of %s", hidden);
    if (variable(key_variable(setting.key)))
        say("%s is set in this shell, and outranks the pin", key_variable(setting.key));
    say("pip's wheel cache will not notice: rebuild with --no-cache-dir --force-reinstall "
        "--no-deps");
    warn_of_consequences(request, path);
    return 0;
}

int command_trust(const Invocation *invocation)
{
    const char *path = path_absolute(invocation->operands.at ? invocation->operands.at[0] : ".");
    if (is_folder(path)) {
        const char *nearest = nearest_settings_path(path);
        path = nearest ? nearest : path_join(path, ".nvccrc");
    }
    SettingsFile *file;
    SettingList settings = {0};
    stop_on(settings_file_open(path, &file));
    if (!file)
        stop(problem_fix(problem_new("usage", "there is no %s to trust", path),
                         "name the file: nvcc-shim trust FILE"));
    stop_on(settings_file_parse(file, &settings));
    stop_on(trust_record(file));
    say("trusted %s, until it changes", path);
    EACH (setting, settings)
        say("  line %d: %s = %s", setting->line, setting->key->name, setting->value);
    return 0;
}
