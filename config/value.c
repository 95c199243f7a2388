#include "config/config.h"

#include <bsd/stdlib.h>

static Problem *bad_value(const Setting *setting, const char *value, const char *why)
{
    const Key *key = setting->key;
    Problem *problem = problem_new("settings", "%s: bad value '%.80s' for %s",
                                   setting_origin(setting), masked(value), key->name);
    if (why)
        problem_detail(problem, "why", "%s", why);
    const char *meant = strlen(value) > 1 ? closest(lower(value), split(key->keywords, " ")) : NULL;
    if (!setting->file) {
        problem_detail(problem, "takes", "%s", key_values(key));
        return meant ? problem_fix(problem, "export %s=%s", key_variable(key), meant)
                     : problem_fix(problem, "unset %s", key_variable(key));
    }
    if (meant)
        return problem_fix(problem, "did you mean '%s'? %s takes: %s", meant, key->name,
                           key_values(key));
    return problem_fix(problem, "%s takes: %s", key->name, key_values(key));
}

static const char *as_keyword(const Key *key, const char *value)
{
    value = lower(value);
    bool no = matches_any(value, "no false off"), yes = matches_any(value, "yes true on");
    if ((no || yes) && key_has_keyword(key, "0"))
        return yes ? "1" : "0";
    if (!*value && after_prefix(key->keywords, "none"))
        return "none";
    EACH (refusal, STRINGS("none", "off", "never"))
        if ((no || same(value, "none")) && key_has_keyword(key, *refusal))
            return *refusal;
    return key_has_keyword(key, value) ? value : NULL;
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
        if (arch_major(arch->number) >= 100)
            return bad_value(setting, format("%d", arch->number),
                             "this is a compute capability, not the model of a card");
        if (arch->suffix && setting->key->kind == VALUE_ARCH)
            return bad_value(setting, value, "code with a suffix runs on no newer GPU");
    }
    setting->value = archs_text(archs, " ");
    return NULL;
}

/* Commas, semicolons and spaces serve for colons where a path from / or ~ follows them. */
static Strings folders_in(const Setting *setting, const char *piece)
{
    piece = trim(piece);
    if (unquoted(piece) != piece || path_exists(setting_path(setting, piece)))
        return STRINGS(unquoted(piece));
    Strings folders = {0};
    const char *start = piece;
    for (const char *gap = piece, *next; *(gap += strcspn(gap, ",; \t")); gap = next) {
        next = gap + strspn(gap, ",; \t");
        bool is_listed = next - gap > 1 && strchr(",;", *gap);
        if (!is_listed && !strchr("/~", *next) && !same(next, "default"))
            continue;
        if (gap > start)
            PUSH(folders, unquoted(slice(start, (size_t)(gap - start))));
        start = next;
    }
    if (*start)
        PUSH(folders, unquoted(start));
    return folders;
}

static void read_folders(Setting *setting, const char *value)
{
    EACH (piece, split(value, ":"))
        EACH (folder, folders_in(setting, *piece))
            PUSH(setting->words,
                 same(lower(*folder), "default") ? "default" : setting_path(setting, *folder));
    setting->value = join(setting->words, ":");
}

Problem *setting_read(Setting *setting, const char *typed)
{
    const Key *key = setting->key;
    typed = trim(typed);
    if (key_repeats(key)) {
        const char *fault = setting_read_flags(setting, typed);
        return fault ? bad_value(setting, typed, fault) : NULL;
    }
    const char *value = unquoted(typed), *error = NULL;
    if (key->kind != VALUE_FOLDERS && (setting->value = as_keyword(key, value)))
        return NULL;
    if (!*value)
        return bad_value(setting, value, "the value is missing");

    switch (key->kind) {
    case VALUE_ARCH:
    case VALUE_ARCHS:
        return read_archs(setting, plain_punctuation(value));
    case VALUE_FOLDERS:
        read_folders(setting, value);
        break;
    case VALUE_TOOLKIT:
        if (version_parse_cuda(value).major)
            setting->value = version_text(version_parse_cuda(value));
        else if (looks_like_path(value))
            setting->value = setting_path(setting, value);
        break;
    case VALUE_PROGRAM:
        setting->value = looks_like_path(value) ? setting_path(setting, value) : value;
        break;
    case VALUE_OUTPUT_FILE:
        setting->value = setting_path(setting, value);
        break;
    case VALUE_COUNT:
        setting->value = format("%lld", (long long)strtonum(value, 1, 1024, &error));
        break;
    case VALUE_SIZE:
        setting->value = size_parse(value) >= MIB ? value : NULL;
        break;
    default:
        break;
    }
    return setting->value && !error ? NULL : bad_value(setting, value, NULL);
}
