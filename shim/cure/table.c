#include "shim/cure/cures.h"

#include <ini.h>

/* The Makefile joins every cure.ini, and starts each with its `name`. */
EMBED(cures_ini, CURES_FILE);

/* Each is in the order of its enum. */
#define LACK_KEYS "- missing_name missing_header missing_option missing_library"
#define CIRCUMSTANCES "nvcc c++ pytorch half-macros old-standard last-resort standard-headers"
#define EDITS                                                                                      \
    "none run raise-standard include add-own-directory add-directory anchor-directories add "      \
    "rename skip-header drop-option drop-library link-wheel-library drop-half-conversions "        \
    "drop-half-macros"

static size_t place_in(const char *list, const char *word, const Cure *cure)
{
    Strings words = split(list, " ");
    for (size_t i = 0; i < words.count; i++)
        if (same(words.at[i], word))
            return i;
    stop(problem_fix(problem_new("bad-cure", "cures/%s/cure.ini: unknown word '%s'", cure->name,
                                 word ? word : ""),
                     "use one that docs/adding-a-cure.md lists"));
}

static Pattern pattern_of(const char *text)
{
    bool starts = *text == '^', ends = ends_with(text, "$");
    const char *glob = slice(text + starts, strlen(text) - starts - ends);
    const char *literal = *glob == '[' && strchr(glob, ']') ? after_marker(glob, "]") : glob;
    return (Pattern){CONCAT(starts ? "" : "*", glob, ends ? "" : "*"),
                     before_any(literal, "*?[\\")};
}

static void continue_text(const char **text, const char *line)
{
    *text = *text ? CONCAT(*text, " ", line) : line;
}

static void set_key(Cure *cure, const char *key, const char *value)
{
    Strings words = split(value, " ");
    if (matches_any(key, "message cause fix")) {
        continue_text(*key == 'm'   ? &cure->message
                      : *key == 'c' ? &cure->cause
                                    : &cure->fix,
                      value);
    } else if (matches_any(key, "error line after")) {
        Patterns *list = *key == 'e' ? &cure->errors : *key == 'l' ? &cure->lines : &cure->after;
        PUSH(*list, pattern_of(value));
    } else if (same(key, "needs")) {
        EACH (word, words)
            cure->needs |= 1U << place_in(CIRCUMSTANCES, *word, cure);
    } else if (same(key, "edit")) {
        cure->edit = (Edit)place_in(EDITS, words.at ? words.at[0] : NULL, cure);
        cure->value = after_marker(value, " ");
    } else if (same(key, "rank")) {
        cure->rank = (int)strtol(value, NULL, 10);
    } else if (same(key, "namespaces")) {
        strings_extend(&cure->namespaces, words);
    } else if (same(key, "in_source")) {
        PUSH(cure->in_source, value);
    } else {
        continue_text(&cure->missing[place_in(LACK_KEYS, key, cure)], value);
    }
}

/* inih passes each line of a long value by itself. */
static int on_line(void *list, const char *section, const char *key, const char *value)
{
    Cures *cures = list;
    if (same(key, "name"))
        PUSH(*cures, {CONCAT(value)});
    else if (*section)
        PUSH(cures->at[cures->count - 1].declarations,
             {CONCAT(key), CONCAT(value),
              place_in("names qualified-names", section, &cures->at[cures->count - 1])});
    else
        set_key(&cures->at[cures->count - 1], key, CONCAT(value));
    return true;
}

static int compare(const void *first, const void *second)
{
    const Cure *a = first, *b = second;
    return is_advice(a) != is_advice(b) ? is_advice(a) - is_advice(b)
           : a->rank != b->rank         ? a->rank - b->rank
                                        : strcmp(a->name, b->name);
}

Cures cures_read(void)
{
    Cures cures = {0};
    int bad_line = ini_parse_string(cures_ini, on_line, &cures);
    if (bad_line || !cures.at)
        stop(problem_fix(problem_new("bad-cure", "build/cures.ini:%d: not key = value", bad_line),
                         "correct the cure.ini that the line comes from"));
    qsort(cures.at, cures.count, sizeof *cures.at, compare);
    return cures;
}
