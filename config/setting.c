#include "config/setting.h"

#include "shim/arguments/options.h"
#include "shim/arguments/words.h"
#include "shim/base/path.h"
#include "shim/base/spelling.h"
#include "shim/system/arch.h"

#include <bsd/stdlib.h>

const char *setting_origin(const Setting *setting)
{
    return setting->file ? CONCAT(setting->file->path, ":", decimal((unsigned)setting->line))
                         : key_variable(setting->key);
}

static Problem *bad_value(const Setting *setting, const char *value, const char *why)
{
    const Key *key = setting->key;
    Problem *problem =
        problem_new("%s: bad value '%.80s' for %s", setting_origin(setting), value, key->name);
    if (why)
        problem_detail(problem, "why", "%s", why);
    const char *meant = strlen(value) > 1 ? closest(lower(value), split(key->keywords, " ")) : NULL;
    if (meant)
        return problem_fix(problem, "did you mean '%s'? %s takes: %s", meant, key->name,
                           key_values(key));
    return problem_fix(problem, "%s takes: %s", key->name, key_values(key));
}

static const char *unquoted(const char *text)
{
    size_t size = strlen(text);
    bool quoted = size >= 2 && strchr("\"'", *text) && strchr(text + 1, *text) == text + size - 1;
    return quoted ? trim(slice(text + 1, size - 2)) : text;
}

static const char *as_keyword(const Key *key, const char *value)
{
    value = lower(value);
    bool no = matches_any(value, "no false off"), yes = matches_any(value, "yes true on");
    if ((no || yes) && key_has_keyword(key, "0"))
        return yes ? "1" : "0";
    if ((no || !*value) && after_prefix(key->keywords, "none"))
        return "none";
    return key_has_keyword(key, value) ? value : NULL;
}

static bool looks_like_path(const char *value)
{
    return strchr(value, '/') || *value == '~' || *value == '.';
}

/* A file's paths start from its folder, since builds run in many. */
static const char *as_path(const Setting *setting, const char *value)
{
    const char *home = home_folder();
    if (home && path_within(value, "~"))
        value = CONCAT(home, value + 1);
    return setting->file ? path_from(path_parent(setting->file->path), value)
                         : path_absolute(value);
}

static Problem *read_archs(Setting *setting, const char *value)
{
    Archs archs = {0};
    const char *bad = archs_parse(value, &archs);
    if (bad || !archs.count || (setting->key->kind == VALUE_ARCH && archs.count > 1))
        return bad_value(setting, bad ? bad : value, NULL);
    EACH (arch, archs) {
        /* A major past the table may be a GPU newer than the shim, but 13.x is a CUDA version. */
        if (!arch_is_real(*arch) && arch_major(arch->number) <= 13)
            return bad_value(
                setting, arch_dotted(*arch),
                "no such GPU exists; this is a compute capability, not a CUDA version");
        if (arch->suffix && setting->key->kind == VALUE_ARCH)
            return bad_value(setting, value, "code with a suffix runs on no newer GPU");
    }
    setting->value = archs_text(archs, " ");
    return NULL;
}

/* Why these words cannot be added to a command, or NULL. */
static const char *fault_in_flags(Strings words)
{
    Flags flags = flags_read(words);
    EACH (flag, flags) {
        if (flag->option->has_value && !flag->value)
            return format("%s lacks its value", flag->word);
        if (flag->option->kind == OPTION_INPUT)
            return format("'%.80s' is not a flag; quote a value that holds spaces", flag->word);
    }
    return NULL;
}

static Problem *read_flags(Setting *setting, const char *typed)
{
    /* Quotes around the whole value hold several flags, unless they make sense only as one. */
    Strings *words = &setting->words;
    if (!words_of_setting(unquoted(typed), words) || fault_in_flags(*words)) {
        *words = (Strings){0};
        if (!words_of_setting(typed, words))
            return bad_value(setting, typed, "a quote is left open");
    }
    setting->value = join(*words, " ");
    const char *fault = setting->key->kind == VALUE_FLAGS ? fault_in_flags(*words) : NULL;
    return fault ? bad_value(setting, typed, fault) : NULL;
}

static void read_folders(Setting *setting, const char *value)
{
    Strings folders = split(value, ":");
    EACH (folder, folders) {
        const char *name = unquoted(trim(*folder));
        PUSH(setting->words, same(lower(name), "default") ? "default" : as_path(setting, name));
    }
    setting->value = join(setting->words, ":");
}

Problem *setting_read(Setting *setting, const char *typed)
{
    const Key *key = setting->key;
    typed = trim(typed);
    if (key_repeats(key))
        return read_flags(setting, typed);
    const char *value = unquoted(typed), *error = NULL;
    if (key->kind != VALUE_FOLDERS && (setting->value = as_keyword(key, value)))
        return NULL;
    if (!*value)
        return bad_value(setting, value, "the value is missing");

    switch (key->kind) {
    case VALUE_ARCH:
    case VALUE_ARCHS:
        return read_archs(setting, value);
    case VALUE_FOLDERS:
        read_folders(setting, value);
        break;
    case VALUE_TOOLKIT:
        if (version_parse_cuda(value).major)
            setting->value = version_text(version_parse_cuda(value));
        else if (looks_like_path(value))
            setting->value = as_path(setting, value);
        break;
    case VALUE_PROGRAM:
        setting->value = looks_like_path(value) ? as_path(setting, value) : value;
        break;
    case VALUE_OUTPUT_FILE:
        setting->value = as_path(setting, value);
        break;
    case VALUE_COUNT:
        setting->value = decimal((unsigned long long)strtonum(value, 1, 1024, &error));
        break;
    default:
        break;
    }
    return setting->value && !error ? NULL : bad_value(setting, value, NULL);
}
