#include "shim/install/install.h"

enum { LARGEST_FILE = 16 * MIB, DEEPEST_NESTING = 16 };

/* The word after one of these may be a package's name, and is no requirement. */
#define NAMING_OPTIONS                                                                             \
    "--*-package --*-binary --*group --extra --optional --package --python --rev --tag --branch "  \
    "--*directory --project --index --default-index --*index-url --find-links --constraint* "      \
    "--override* --target --prefix -[Ppifct]"

const char *requirement_name(const char *requirement)
{
    size_t size = strspn(requirement, LETTERS DIGITS "._-");
    if (!strchr(" \t<>=!~;@[(", requirement[size]))
        return "";
    return package_normal_name(slice(requirement, size));
}

bool install_line_is(const InstallLine *line, const char *verbs)
{
    return line->verb && matches_any(line->words.at[line->verb], verbs);
}

bool install_line_has(const InstallLine *line, const char *flags)
{
    return FIND(word, line->words, matches_any(before_any(*word, "="), flags));
}

Strings install_line_options(const InstallLine *line, const char *flags, const char *options)
{
    return FILTER(word, line->words,
                  word != line->words.at &&
                      (matches_any(*word, flags) || matches_any(word[-1], options) ||
                       (**word == '-' && matches_any(before_any(*word, "="), options))));
}

static void read_requirements(InstallLine *line, const char *path, int depth)
{
    File file;
    if (depth > DEEPEST_NESTING || !file_read(path, LARGEST_FILE, &file))
        return;
    const char *text = as_utf8(file.text, file.size);
    text = replace_all(replace_all(plain_spaces(text ? text : ""), "\r\n", "\n"), "\\\n", " ");
    EACH (row, split(text, "\n")) {
        const char *comment = strstr(*row, " #");
        const char *entry = trim(comment ? slice(*row, (size_t)(comment - *row)) : *row);
        const char *option = before_any(entry, " =\t"), *value = entry + strlen(option);
        value += strspn(value, " =\t");
        const char *named = path_from(path_parent(path), value);
        if (matches_any(option, "-r --requirement"))
            read_requirements(line, named, depth + 1);
        else if (matches_any(option, "-[cf] --constraint --find-links") && path_exists(named))
            PUSH(line->file_options, CONCAT(option, " ", named));
        else if (*option == '-' && !matches_any(option, "-e --editable"))
            PUSH(line->file_options, entry);
        else if (matches_any(requirement_name(entry), WITH_TORCH))
            PUSH(line->torch, entry);
    }
}

static void read_operands(InstallLine *line)
{
    bool are_files = line->installer == UV_PIP && install_line_is(line, "sync");
    for (const char **word = line->words.at + line->verb + 1; *word; word++) {
        const char *file = matches_any(word[-1], "-r --requirement*") && !strchr(word[-1], '=')
                               ? *word
                           : after_prefix(*word, "--requirement")    ? after_marker(*word, "=")
                           : after_prefix(*word, "-r") && (*word)[2] ? *word + 2
                                                                     : NULL;
        bool is_operand =
            **word != '-' && (strchr(word[-1], '=') || !matches_any(word[-1], NAMING_OPTIONS));
        if (file || (is_operand && are_files))
            read_requirements(line, path_from(line->directory, file ? file : *word), 0);
        else if (is_operand && matches_any(requirement_name(*word), WITH_TORCH))
            PUSH(line->torch, *word);
        else if (is_operand)
            PUSH(line->others, *word);
    }
}

static size_t index_of(Strings words, size_t from, const char *patterns)
{
    while (from < words.count && !matches_any(words.at[from], patterns))
        from++;
    return from < words.count ? from : 0;
}

InstallLine install_line_read(Strings command)
{
    InstallLine line = {.words = command, .directory = path_absolute(".")};
    const char *name = path_name(command.at[0]);
    if (matches_any(name, "python* pypy*")) {
        size_t script = index_of(command, 1, "[!-]* -m -c");
        name = !script ? "" : command.at[script + same(command.at[script], "-m")];
        name = path_name(name ? name : "");
    }
    if (matches_any(name, "pip pip3*")) {
        line.verb = index_of(command, 1, "install wheel download");
        line.installer = line.verb ? PIP : NO_INSTALLER;
    } else if (same(name, "uv") && same(name, path_name(command.at[0]))) {
        line.verb = index_of(command, 1, "pip sync add run lock build tool");
        bool is_pip = install_line_is(&line, "pip");
        line.verb = is_pip ? index_of(command, line.verb, "install sync") : line.verb;
        line.installer = !line.verb                           ? NO_INSTALLER
                         : is_pip                             ? UV_PIP
                         : install_line_is(&line, "sync add") ? UV_PROJECT
                         : install_line_is(&line, "tool")     ? UNKNOWN_INSTALLER
                                                              : UV_OTHER;
        EACH (word, install_line_options(&line, "", "--directory"))
            if (!same(*word, "--directory"))
                line.directory = path_absolute(**word == '-' ? after_marker(*word, "=") : *word);
    } else if (same(name, "setup.py")) {
        line.installer = SETUP_PY;
    } else if (same(name, "build")
                   ? name != path_name(command.at[0])
                   : matches_any(name, "poetry pdm pipenv pixi rye hatch pipx uv") &&
                         index_of(command, 1, "install add sync build")) {
        line.installer = UNKNOWN_INSTALLER;
    }
    if (line.installer >= PIP)
        read_operands(&line);
    return line;
}
