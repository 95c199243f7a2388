#include "shim/cure/cures.h"

#include "shim/rewrite/rewrite.h"

enum { LARGEST_SOURCE = 16 * MIB };

static bool includes_only_standard_headers(const Command *command)
{
    Strings sources = sources_of(command);
    const char *at = sources.count == 1 ? file_text(sources.at[0], LARGEST_SOURCE) : NULL;
    bool is_read = at != NULL;
    while ((at = after_marker(at, "include"))) {
        at += strspn(at, " \t");
        if (*at == '"' || (*at == '<' && at[1 + strspn(at + 1, LETTERS "_")] != '>'))
            return false;
    }
    return is_read;
}

unsigned circumstances_of(const Command *command, const CurePaths *paths)
{
    int demanded = pytorch_standard(command);
    return (command->driver == DRIVER_CXX ? IN_CXX : IN_NVCC) | (demanded ? WITH_PYTORCH : 0) |
           (includes_only_standard_headers(command) ? WITH_STANDARD_HEADERS : 0) |
           (asked_standard(command) < demanded ? BELOW_PYTORCH_STANDARD : 0) |
           (!paths->keeps_half_macros && has_half_macros(command) ? WITH_HALF_MACROS : 0);
}

/* At the end, so that a directory of the build's own comes first. */
static void add(Command *command, Strings words, const char *reason)
{
    Flags flags = flags_read_for(command->driver, words);
    EACH_ARGUMENT (argument, command)
        if (same(argument->flag.word, flags.at->word) &&
            same(argument->flag.value, flags.at->value))
            return;
    command_append(command, flags);
    command_record(command, NULL, join(words, " "), reason);
}

static void force(Command *command, const Match *match, const CurePaths *paths)
{
    const Cure *cure = match->cure;
    const char *header = cure->value ? cure->value : declaring_header(cure, match->subject);
    if (!header)
        return;
    if (paths->own_headers && path_exists(path_join(paths->own_headers, header)))
        header = path_join(paths->own_headers, header);
    /* -include looks in the working directory first, where `vector` may well be a program. */
    bool is_hidden = !strchr(header, '/') && path_exists(header) && !is_folder(header);
    add(command, STRINGS("-include", is_hidden ? CONCAT("bits/../", header) : header), cure->cause);
}

static Strings in_wheels(const CurePaths *paths, const char *pattern)
{
    return paths->site ? path_expand(paths->site, CONCAT("nvidia/*/", pattern)) : (Strings){0};
}

static void add_build_folder(Command *command, const Match *match, const CurePaths *paths)
{
    Strings bases = command_include_folders(command);
    if (paths->cuda_root)
        PUSH(bases, path_join(paths->cuda_root, "include"));
    strings_extend(&bases, in_wheels(paths, "include"));
    EACH (base, bases) {
        const char *inner = match->cure->value;
        const char *folder = inner ? path_join(*base, inner) : *base;
        if (path_exists(path_join(folder, match->subject))) {
            add(command, STRINGS(CONCAT("-I", folder)), match->cure->cause);
            return;
        }
    }
}

static void add_own_folder(Command *command, const Match *match, const char *own)
{
    Strings found = STRINGS(path_join(own, match->subject));
    if (path_exists(found.at[0]))
        add(command, STRINGS(CONCAT("-I", own)), match->cure->cause);
    else if ((found = path_expand(own, CONCAT("*/", match->subject))).count)
        add(command, STRINGS(CONCAT("-I", path_parent(found.at[0]))), match->cure->cause);
}

/* The nearest directory above the source that has a setup.py, or NULL. */
static const char *project_of(const Command *command)
{
    Strings sources = sources_of(command);
    const char *folder = sources.count ? path_absolute(sources.at[0]) : "/";
    while (!same(folder, "/") && !path_exists(path_join(folder, "setup.py")))
        folder = path_parent(folder);
    return same(folder, "/") ? NULL : folder;
}

/* Each keeps its place, since two directories may hold a header of the same name. */
static void anchor_folders(Command *command, const Match *match)
{
    const char *project = project_of(command);
    bool helps =
        project &&
        FIND(folder, command_include_folders(command),
             **folder != '/' && path_exists(CONCAT(project, "/", *folder, "/", match->subject)));
    EACH_ARGUMENT (argument, command) {
        Flag before = argument->flag;
        if (!helps || before.option->kind != OPTION_INCLUDE_PATH || !before.value)
            continue;
        Strings listed = split(before.value, command->driver == DRIVER_NVCC ? "," : ""),
                meant = {0};
        EACH (folder, listed) {
            const char *anchored = **folder == '/' ? NULL : path_real(path_join(project, *folder));
            PUSH(meant, anchored ? anchored : *folder);
        }
        if (same(join(meant, ","), join(listed, ",")))
            continue;
        command_set_value(command, argument, join(meant, ","));
        command_record(command, flag_text(before), flag_text(argument->flag), match->cure->cause);
    }
}

static void rename_with_macro(Command *command, const Match *match)
{
    const char *rule = match->cure->value, *successor = after_marker(rule, "=");
    const char *rest = match->subject + strcspn(rule, "=");
    add(command, STRINGS(CONCAT("-D", match->subject, "=", successor, rest)), match->cure->cause);
}

static void skip_header(Command *command, const Match *match)
{
    const char *guard = after_marker(file_head(match->file, 4 * (size_t)KIB).text, "\n#define ");
    guard = guard ? slice(guard, strspn(guard, LETTERS DIGITS "_")) : "";
    if (ends_with(guard, "_H_INCLUDED"))
        add(command, STRINGS(CONCAT("-D", guard)), match->cure->cause);
}

/* Compilers differ in whether their message has the option's dashes and its value. */
static bool is_option(const char *word, const char *unknown)
{
    size_t size = strcspn(unknown, "=");
    const char *name = word + strspn(word, "-");
    return name != word && strncmp(name, unknown, size) == 0 && (!name[size] || name[size] == '=');
}

static void drop_option(Command *command, const Match *match)
{
    EACH_ARGUMENT (argument, command) {
        Flag flag = argument->flag;
        bool is_list =
            flag.value && matches_any(flag.word, "-Xptxas* -Xfatbin* --ptxas-* --fatbin-*");
        Strings items = split(is_list ? flag.value : NULL, ", "), kept = {0};
        EACH (item, items) {
            if (!is_option(*item, match->subject))
                PUSH(kept, *item);
            else if (!strchr(*item, '=') && item[1] && *item[1] != '-')
                item++; /* its value */
        }
        if (!is_option(flag.word, match->subject) && kept.count == items.count)
            continue;
        if (kept.count)
            command_set_value(command, argument, join(kept, ","));
        else
            command_remove(command, argument);
        command_record(command, flag_text(flag), kept.count ? flag_text(argument->flag) : NULL,
                       match->cure->cause);
    }
}

/* Puts `words`, which may be none, in the place of the library that is missing. */
static void replace_library(Command *command, const Match *match, Strings words)
{
    EACH_ARGUMENT (argument, command) {
        Flag flag = argument->flag;
        if (!same(flag.option->long_name, "library") || !same(flag.value, match->subject))
            continue;
        command_replace(command, argument, flags_read_for(command->driver, words));
        command_record(command, flag_text(flag), words.count ? join(words, " ") : NULL,
                       match->cure->cause);
    }
}

static void link_wheel_library(Command *command, const Match *match, const CurePaths *paths)
{
    Strings found = in_wheels(paths, CONCAT("lib/lib", match->subject, ".so.[0-9]*"));
    if (found.count)
        replace_library(
            command, match,
            STRINGS(CONCAT("-L", path_parent(found.at[0])), CONCAT("-l:", path_name(found.at[0]))));
}

static int demanded_standard(const Command *command, const Match *match)
{
    int named = number_after(match->line, " C++"), of_pytorch = pytorch_standard(command);
    /* C++98 is the oldest, whatever its number. */
    return named > of_pytorch && named < 98 ? named : of_pytorch;
}

void apply_edit(Command *command, const Match *match, const CurePaths *paths)
{
    const Cure *cure = match->cure;
    if (cure->in_source.count &&
        !FIND(text, cure->in_source, after_marker(file_text(match->file, LARGEST_SOURCE), *text)))
        return;
    switch (cure->edit) {
    case ADVICE:
    case ADVICE_TO_RUN:
        break;
    case RAISE_STANDARD:
        if (demanded_standard(command, match) > 0)
            raise_standard(command, demanded_standard(command, match), cure->cause);
        break;
    case FORCE_HEADER:
        force(command, match, paths);
        break;
    case ADD_OWN_DIRECTORY:
        if (paths->own_headers)
            add_own_folder(command, match, path_join(paths->own_headers, cure->value));
        break;
    case ANCHOR_DIRECTORIES:
        anchor_folders(command, match);
        break;
    case ADD_FLAG:
        add(command, STRINGS(cure->value), cure->cause);
        break;
    case ADD_DIRECTORY:
        add_build_folder(command, match, paths);
        break;
    case RENAME:
        rename_with_macro(command, match);
        break;
    case SKIP_HEADER:
        skip_header(command, match);
        break;
    case DROP_OPTION:
        drop_option(command, match);
        break;
    case DROP_LIBRARY:
        replace_library(command, match, (Strings){0});
        break;
    case LINK_WHEEL_LIBRARY:
        link_wheel_library(command, match, paths);
        break;
    case DROP_HALF_CONVERSIONS:
        if (!drop_half_macros(command, HALF_CONVERSIONS, cure->cause))
            drop_half_macros(command, HALF_ALL, cure->cause);
        break;
    case DROP_HALF_MACROS:
        drop_half_macros(command, HALF_ALL, cure->cause);
        break;
    }
}
