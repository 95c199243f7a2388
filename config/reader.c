#include "config/reader.h"

#include "config/encoding.h"
#include "shim/base/path.h"
#include "shim/system/arch.h"

#include <bsd/string.h>
#include <errno.h>
#include <ini.h>
#include <unistd.h>

typedef struct {
    const SettingsFile *file;
    SettingList *list;
    const char *rest, *line, *value;
    int number, section_number;
    Problem *problem;
} Reader;

size_t comment_start(const char *line, const char *markers)
{
    char quote = 0;
    size_t i = 0;
    for (; line[i]; i++) {
        if (quote ? line[i] == quote : line[i] == '"' || line[i] == '\'')
            quote = (char)(quote ? 0 : line[i]);
        else if (!quote && strchr(markers, line[i]) && (!i || strchr(" \t", line[i - 1])))
            break;
    }
    return i;
}

static const char *without_comment(const char *text, const char *markers)
{
    return slice(text, comment_start(text, markers));
}

/*
 * inih gets each line unindented, or it would be a continuation, and only as far as its separator,
 * or a value would be cut at inih's 200 bytes.
 */
static char *next_line(char *buffer, int size, void *stream)
{
    Reader *reader = stream;
    const char *line = reader->problem ? NULL : take_line(&reader->rest);
    if (!line)
        return NULL;
    reader->number++;
    reader->line = line = trim(line);
    const char *head = trim(without_comment(line, "#;"));
    size_t key_size = strcspn(head, "=:");
    if (*head == '[') {
        reader->section_number = reader->number;
        if (strchr(head, ']') != head + strlen(head) - 1)
            head = "[";
    } else if (head[key_size]) {
        reader->value = line + key_size + 1;
        head = slice(head, key_size + 1);
    }
    /* Newer releases take a full buffer for part of a line, and would read on for its end. */
    strlcpy(buffer, head, (size_t)size - 1);
    return buffer;
}

static Problem *read_section(const Reader *reader, const char *name, Version *section)
{
    name = lower(trim(name));
    if (!*name || same(name, "nvcc"))
        return NULL;
    if (after_prefix(name, "cu") && (*section = version_parse_cuda(name)).major)
        return NULL;
    return problem_fix(problem_new("%s:%d: unknown section [%s]", reader->file->path,
                                   reader->section_number, name),
                       "write [nvcc], or name a toolkit as in [cuda 13] or [cuda 12.6]");
}

static Problem *unknown_key(const Reader *reader, const char *name)
{
    Problem *problem =
        problem_new("%s:%d: unknown key '%s'", reader->file->path, reader->number, name);
    const char *own = after_marker(lower(name), "nvcc_shim_");
    const char *meant = key_suggestion(own ? own : name);
    return meant ? problem_fix(problem, "did you mean '%s'?", meant)
                 : problem_fix(problem, "nvcc-shim help settings");
}

/* In "8.0 ; 8.6" the semicolon is PyTorch's separator, and no comment. */
static const char *typed_value(const Key *key, const char *text)
{
    Archs archs = {0};
    const char *whole = without_comment(text, "#");
    return key->kind == VALUE_ARCHS && !archs_parse(whole, &archs) ? whole
                                                                   : without_comment(text, "#;");
}

static Problem *add_setting(Reader *reader, const char *section, const char *name)
{
    Setting setting = {.key = key_named(name), .file = reader->file, .line = reader->number};
    Problem *problem = read_section(reader, section, &setting.section);
    if (problem || !setting.key)
        return problem ? problem : unknown_key(reader, name);
    if (setting.section.major && setting.key->selects)
        return problem_fix(
            problem_new("%s: %s is needed before a toolkit is selected, so it cannot "
                        "stand under [%s]",
                        setting_origin(&setting), setting.key->name, section),
            "move the line to the top of the file");
    problem = setting_read(&setting, typed_value(setting.key, reader->value));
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

static Problem *malformed_line(const char *path, const char *text, int number)
{
    const char *line = NULL;
    for (int i = 0; i < number; i++)
        line = take_line(&text);
    line = trim(line ? line : "");
    Problem *problem = problem_new("%s:%d: cannot read '%.80s'", path, number, line);
    const char *word = slice(line, strcspn(line, " \t"));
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

Problem *settings_file_parse(const SettingsFile *file, SettingList *list)
{
    const char *text = as_utf8(file->content.text, file->content.size);
    if (!text)
        return problem_fix(
            problem_new("%s: this is not a text file: it holds NUL bytes", file->path),
            "save it as UTF-8");
    text = plain_punctuation(text);
    Reader reader = {.file = file, .list = list, .rest = text};
    int bad_line = ini_parse_stream(next_line, &reader, on_setting, &reader);
    if (!bad_line && reader.problem && *reader.line == '-')
        bad_line = reader.number;
    return bad_line > 0 ? malformed_line(file->path, text, bad_line) : reader.problem;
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
        note(DECISION, "%s is skipped: it is another user's, in a folder open to all", path);
        return NULL;
    }
    File content;
    if (!file_read(path, LARGEST_SETTINGS_FILE, &content)) {
        const char *why =
            errno == ENOENT ? "it links to nothing" : file_error(LARGEST_SETTINGS_FILE);
        return problem_fix(problem_new("cannot read %s: %s", path, why),
                           "replace it with a readable text file, or remove it");
    }
    *file = NEW(SettingsFile);
    **file = (SettingsFile){path, content};
    return NULL;
}
