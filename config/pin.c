#include "config/config.h"

static const char *with_value(const char *line, const char *value)
{
    line = plain_spaces(line);
    size_t start = strcspn(line, "=:") + 1;
    size_t end = start + comment_start(line + start, "#;");
    start += strspn(line + start, " \t");
    while (end > start && strchr(" \t", line[end - 1]))
        end--;
    return CONCAT(slice(line, start), value, line + end);
}

static Setting last_pin(SettingList settings)
{
    Setting pin = {0};
    EACH (setting, settings)
        if (setting->key == &keys[KEY_CUDA])
            pin = *setting;
    return pin;
}

/* A new key goes ahead of the first section, where it applies to every toolkit. */
static const char *edited(const char *text, SettingList settings, const char *value)
{
    int pinned_line = last_pin(settings).line;
    const char *ending = strstr(text, "\r\n") ? "\r\n" : "\n";
    const char *new_line = pinned_line ? NULL : CONCAT("cuda = ", value, ending);

    Text result = {0};
    if (after_prefix(text, "\ufeff")) {
        text_append(&result, "\ufeff");
        text += strlen("\ufeff");
    }
    const char *line, *start = text;
    for (int number = 1; (line = take_line(&text)); number++, start = text) {
        if (new_line && *trim(plain_spaces(line)) == '[') {
            text_append(&result, new_line);
            new_line = NULL;
        }
        text_append(&result, number == pinned_line ? with_value(line, value) : line);
        const char *own_ending = start + strlen(line);
        text_append(&result, *own_ending ? slice(own_ending, (size_t)(text - own_ending)) : ending);
    }
    text_append(&result, new_line ? new_line : "");
    return text_string(result);
}

/* The text with the pin in it, quoted if it must be to read back the same; or NULL. */
static const char *pinned_text(const char *path, const char *old, SettingList settings,
                               const char *value)
{
    EACH (spelling, STRINGS(value, CONCAT("\"", value, "\""), CONCAT("'", value, "'"))) {
        const char *text = edited(old, settings, *spelling);
        SettingList read = {0};
        if (!settings_file_parse(&(SettingsFile){path, {text, strlen(text)}}, &read) &&
            same(last_pin(read).value, value))
            return text;
    }
    return NULL;
}

/* A path that its owner has just typed is trusted, unless that would let other lines in. */
static bool deserves_trust(SettingsFile *file, SettingList settings, const char *value)
{
    if (file && trust_is_recorded(file))
        return true;
    if (*value != '/' || (file && !is_own_file(&file->content.status)))
        return false;
    if (file)
        file->guarded = true;
    return !FIND(setting, settings,
                 setting->key != &keys[KEY_CUDA] && trust_check(setting, STRINGS("default")));
}

static Problem *pin_in_shell(Problem *problem, const char *value)
{
    return problem_fix(problem, "export NVCC_SHIM_CUDA=%s", shell_word(value));
}

Problem *pin_write(const char *path, const char *value)
{
    SettingsFile *file;
    SettingList settings = {0};
    Problem *problem = settings_file_open(path, &file);
    if (problem || (file && (problem = settings_file_parse(file, &settings))))
        return problem;
    if (file && file->content.status.st_uid != geteuid() && geteuid() != 0)
        return pin_in_shell(problem_new("pin", "%s belongs to another user", path), value);
    bool is_trusted = deserves_trust(file, settings, value);
    const char *old = file ? as_utf8(file->content.text, file->content.size) : "";
    const char *text = pinned_text(path, old, settings, value);
    if (!text)
        return pin_in_shell(problem_new("pin", "no line of a .nvccrc can hold the name %s", value),
                            value);
    if (file ? !file_replace(path, text, &file->content.status)
             : !file_write(path, text, strlen(text), 0644))
        return pin_in_shell(problem_new("pin", "cannot write %s: %s", path, strerror(errno)),
                            value);
    return is_trusted ? trust_record(&(SettingsFile){path, {text, strlen(text)}}) : NULL;
}
