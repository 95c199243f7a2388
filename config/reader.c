#include "config/config.h"

#include <bsd/string.h>
#include <ini.h>

typedef struct {
    const SettingsFile *file;
    SettingList *list;
    const char *rest, *line;
    int number, section_number;
    Problem *problem;
} Reader;

static const char *without_comment(const char *text, const char *markers)
{
    return slice(text, comment_start(text, markers));
}

static Problem *malformed_line(const char *path, const char *line, int number)
{
    line = masked(line);
    Problem *problem = problem_new("settings", "%s:%d: cannot read '%.80s'", path, number, line);
    const char *word = before_any(line, " \t");
    if (*line == '[')
        return problem_fix(problem, "a section stands alone on its line, as in [cuda 13]");
    if (!key_named(word) && version_parse_cuda(line).major)
        return problem_fix(problem, "did you mean 'cuda = %s'?", line);
    if (*line == '-')
        return problem_fix(problem, "did you mean 'add = %.80s'?", line);
    if (key_named(word))
        return problem_fix(problem, "did you mean '%s =%.80s'?", word, line + strlen(word));
    return problem_fix(problem, "write 'key = value', or start a comment with #");
}

/* inih gets each line unindented, or it would be a continuation, and as far as its buffer goes. */
static char *next_line(char *buffer, int size, void *stream)
{
    Reader *reader = stream;
    const char *line = reader->problem ? NULL : take_line(&reader->rest);
    if (!line)
        return NULL;
    reader->number++;
    reader->line = line = trim(line);
    if (*line == '[') {
        reader->section_number = reader->number;
        /* inih would pass over a setting behind the bracket. */
        const char *rest = after_marker(line, "]");
        if (rest && *trim(without_comment(rest, "#;")))
            reader->problem = malformed_line(reader->file->path, line, reader->number);
    }
    /* Newer releases take a full buffer for part of a line, and would read on for its end. */
    strlcpy(buffer, line, (size_t)size - 1);
    return buffer;
}

static Problem *read_section(const Reader *reader, const char *name, Version *section)
{
    name = lower(trim(name));
    if (!*name || same(name, "nvcc"))
        return NULL;
    if (after_prefix(name, "cu") && (*section = version_parse_cuda(name)).major)
        return NULL;
    return problem_fix(problem_new("settings", "%s:%d: unknown section [%s]", reader->file->path,
                                   reader->section_number, name),
                       "write [nvcc], or name a toolkit as in [cuda 13] or [cuda 12.6]");
}

static Problem *unknown_key(const Reader *reader, const char *name)
{
    Problem *problem = problem_new("settings", "%s:%d: unknown key '%s'", reader->file->path,
                                   reader->number, name);
    const char *own = after_marker(lower(name), "nvcc_shim_");
    const char *meant = key_suggestion(own ? own : name);
    return meant ? problem_fix(problem, "did you mean '%s'?", meant)
                 : problem_fix(problem, "nvcc-shim help settings");
}

/* In "8.0 ; 8.6 ; a remark" only the last semicolon starts a comment: the first is PyTorch's. */
static const char *without_remark(const Setting *setting, const char *text)
{
    const char *end = text + comment_start(text, ";");
    while (*end) {
        const char *item = slice(end + 1, strcspn(end + 1, ";"));
        Archs archs = {0};
        if (archs_parse(plain_punctuation(item), &archs)) {
            if (archs.count && arch_is_real(archs.at[0]))
                note(NOTICE, "%s: '%.80s' is read as a comment; put a # before the words alone",
                     setting_origin(setting), trim(item));
            break;
        }
        end += 1 + strlen(item);
    }
    return slice(text, (size_t)(end - text));
}

/* inih's own value is cut at its 200 bytes, and at a semicolon in quotes. */
static const char *whole_value(const Setting *setting, const char *line)
{
    const char *value = line + strcspn(line, "=:") + 1;
    return setting->key->kind == VALUE_ARCHS ? without_remark(setting, without_comment(value, "#"))
                                             : without_comment(value, "#;");
}

static Problem *add_setting(Reader *reader, const char *section, const char *name)
{
    Setting setting = {.key = key_named(name), .file = reader->file, .line = reader->number};
    if (*name == '-')
        return malformed_line(reader->file->path, reader->line, reader->number);
    Problem *problem = read_section(reader, section, &setting.section);
    if (problem || !setting.key)
        return problem ? problem : unknown_key(reader, name);
    if (setting.section.major && setting.key->selects)
        return problem_fix(
            problem_new("settings",
                        "%s: %s is needed before a toolkit is selected, so it cannot "
                        "stand under [%s]",
                        setting_origin(&setting), setting.key->name, section),
            "move the line to the top of the file");
    problem = setting_read(&setting, whole_value(&setting, reader->line));
    if (!problem)
        PUSH(*reader->list, setting);
    return problem;
}

static int on_setting(void *user, const char *section, const char *name, const char *value)
{
    (void)value;
    Reader *reader = user;
    reader->problem = add_setting(reader, section, name);
    return 1;
}

Problem *settings_file_parse(const SettingsFile *file, SettingList *list)
{
    const char *text = as_utf8(file->content.text, file->content.size);
    if (!text)
        return problem_fix(
            problem_new("settings", "%s: this is not a text file: it holds NUL bytes", file->path),
            "save it as UTF-8");
    text = plain_spaces(text);
    Reader reader = {.file = file, .list = list, .rest = text};
    int bad_number = ini_parse_stream(next_line, &reader, on_setting, &reader);
    const char *line = NULL;
    for (int i = 0; i < bad_number; i++)
        line = take_line(&text);
    return line ? malformed_line(file->path, trim(line), bad_number) : reader.problem;
}

static bool is_planted(const char *path, const struct stat *entry)
{
    struct stat folder;
    return entry->st_uid != geteuid() && stat(path_parent(path), &folder) == 0 &&
           (folder.st_mode & S_ISVTX);
}

Problem *settings_file_open(const char *path, SettingsFile **file)
{
    *file = NULL;
    struct stat entry;
    if (lstat(path, &entry) != 0)
        return NULL;
    if (is_planted(path, &entry)) {
        note(DECISION, "%s is skipped: it is another user's, in a directory open to all", path);
        return NULL;
    }
    File content;
    if (!file_read(path, LARGEST_SETTINGS_FILE, &content)) {
        const char *why =
            errno == ENOENT ? "it links to nothing" : file_error(LARGEST_SETTINGS_FILE);
        return problem_fix(problem_new("settings", "cannot read %s: %s", path, why), "mv -n %s %s",
                           shell_word(path), shell_word(CONCAT(path, ".unread")));
    }
    *file = NEW(SettingsFile);
    **file = (SettingsFile){path, content};
    return NULL;
}
