#include "config/pin.h"

#include "config/encoding.h"
#include "config/reader.h"
#include "config/trust.h"
#include "shim/base/path.h"

#include <errno.h>
#include <unistd.h>

static const char *with_value(const char *line, const char *value)
{
    size_t start = strcspn(line, "=:") + 1;
    size_t end = start + comment_start(line + start, "#;");
    start += strspn(line + start, " \t");
    while (end > start && strchr(" \t", line[end - 1]))
        end--;
    return CONCAT(slice(line, start), value, line + end);
}

/* A new key goes ahead of the first section, where it applies to every toolkit. */
static const char *edited(const char *text, SettingList settings, const char *value)
{
    int pinned_line = 0;
    EACH (setting, settings)
        if (setting->key == &keys[KEY_CUDA])
            pinned_line = setting->line;
    const char *ending = strstr(text, "\r\n") ? "\r\n" : "\n";
    const char *new_line = pinned_line ? NULL : CONCAT("cuda = ", value, ending);

    Text result = {0};
    if (after_prefix(text, "\ufeff")) {
        text_append(&result, "\ufeff");
        text += strlen("\ufeff");
    }
    const char *line, *start = text;
    for (int number = 1; (line = take_line(&text)); number++, start = text) {
        if (new_line && *trim(line) == '[') {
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

/* Keeps the file's mode and owner, and a link to it. */
static bool replace_content(const char *path, const char *text, const SettingsFile *old)
{
    if (!old)
        return file_write(path, text, strlen(text), 0644);
    const struct stat *status = &old->content.status;
    const char *real = path_real(path);
    if (!real || access(real, W_OK) != 0 || !file_write(real, text, strlen(text), 0600))
        return false;
    bool owner_kept =
        chown(real, status->st_uid, status->st_gid) == 0 || status->st_uid == geteuid();
    return owner_kept && chmod(real, status->st_mode & 0777) == 0;
}

Problem *pin_write(const char *path, const char *value)
{
    SettingsFile *file;
    SettingList settings = {0};
    Problem *problem = settings_file_open(path, &file);
    if (problem || (file && (problem = settings_file_parse(file, &settings))))
        return problem;
    if (file && file->content.status.st_uid != geteuid() && geteuid() != 0)
        return problem_fix(problem_new("%s belongs to another user", path),
                           "export NVCC_SHIM_CUDA=%s", value);
    /* A new file holds only what its owner has just typed. */
    bool was_trusted = file ? trust_is_recorded(file) : *value == '/';
    if (comment_start(value, "#;") < strlen(value))
        value = CONCAT("\"", value, "\"");
    const char *text =
        edited(file ? as_utf8(file->content.text, file->content.size) : "", settings, value);
    if (!replace_content(path, text, file))
        return problem_fix(problem_new("cannot write %s: %s", path, strerror(errno)),
                           "pin in a folder of your own, or export NVCC_SHIM_CUDA=%s", value);
    return was_trusted ? trust_record(&(SettingsFile){path, {text, strlen(text)}}) : NULL;
}
