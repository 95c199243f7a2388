/* `pin` and `trust`: the commands that write for a .nvccrc. */
#include "config/pin.h"
#include "config/reader.h"
#include "config/trust.h"
#include "shim/base/path.h"
#include "shim/cli/context.h"

/* What would be selected if nothing were pinned. */
static const char *fitting_version(void)
{
    Context context;
    stop_on(context_load(&context));
    context.settings.chosen[KEY_CUDA] = NULL;
    if (context.torch)
        context.torch->role = TORCH_BUILDING;
    context.settings.chosen[KEY_FETCH] = NULL;
    Problem *problem = context_require_toolkit(&context);
    notes_take();
    if (!context.selection.missing.major)
        stop_on(problem);
    return version_text(problem ? context.selection.missing : context.selection.toolkit->version);
}

int command_pin(const Invocation *invocation)
{
    const char *typed = invocation->operands.at ? invocation->operands.at[0] : fitting_version();
    Setting setting = {.key = &keys[KEY_CUDA]};
    if (setting_read(&setting, typed) || strpbrk(setting.value, "\r\n\""))
        cli_usage_error(
            problem_fix(problem_new("cannot pin '%s'", typed), "name %s", key_values(setting.key)));
    if (*setting.value == '/' && !discover_nvcc_at(setting.value))
        stop(problem_fix(problem_new("%s holds no bin/nvcc", setting.value), "nvcc-shim list"));

    const char *given = invocation->options[CLI_FILE],
               *path = path_absolute(given ? given : ".nvccrc");
    const char *hidden = path_exists(path) ? NULL : nearest_settings_path(path_parent(path));
    stop_on(pin_write(path, setting.value));
    say("pinned cuda = %s in %s", setting.value, path);
    if (hidden)
        say("in this folder it takes the place of %s", hidden);
    if (variable(key_variable(setting.key)))
        say("%s is set in this shell, and outranks the pin", key_variable(setting.key));
    say("pip's wheel cache will not notice: rebuild with --no-cache-dir --force-reinstall "
        "--no-deps");
    Problem *problem = context_move_door();
    if (problem)
        problem_print(problem);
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
        stop(problem_fix(problem_new("there is no %s to trust", path),
                         "name the file: nvcc-shim trust FILE"));
    stop_on(settings_file_parse(file, &settings));
    stop_on(trust_record(file));
    say("trusted %s, until it changes", path);
    EACH (setting, settings)
        say("  line %d: %s = %s", setting->line, setting->key->name, setting->value);
    return 0;
}
