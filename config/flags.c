#include "config/config.h"

static bool is_known(Driver driver, const char *word)
{
    return flag_read_for(driver, word, NULL).option->long_name;
}

/* A word processor makes a dash of one hyphen, or of two. */
static const char *with_hyphens(Driver driver, const char *word)
{
    static const char *const dashes[] = {"\u2014", "\u2013", "\u2212", "\u2010", "\u2011"};
    for (size_t i = 0; i < LENGTH(dashes); i++) {
        const char *rest = after_prefix(word, dashes[i]);
        if (!rest)
            continue;
        const char *one = CONCAT("-", rest), *two = CONCAT("--", rest);
        bool stood_for_two = *rest != '-' && (i == 0 || is_known(driver, two));
        return stood_for_two && !is_known(driver, one) ? two : one;
    }
    return word;
}

/* The words of "-G, -g" too. False when a quote is left open. */
static bool read_words(Driver driver, const char *text, Strings *words)
{
    *words = (Strings){0};
    bool is_closed = words_of_setting(with_shell_quotes(text), words);
    EACH (word, *words) {
        *word = with_hyphens(driver, *word);
        if (word != words->at && **word == '-' && ends_with(word[-1], ","))
            word[-1] = slice(word[-1], strlen(word[-1]) - 1);
    }
    return is_closed;
}

/* Whether it took the next flag for its value, as in -Werror -G and unlike -Xcompiler -Wall. */
static bool swallows_a_flag(Flag flag)
{
    return flag.separate && *flag.value == '-' &&
           !matches_any(flag.option->short_name, "X* -X* -mllvm run-args");
}

static const char *fault_in_addition(Driver driver, Flag flag)
{
    if (flag.option->has_value &&
        (!flag.value || (swallows_a_flag(flag) && is_known(driver, flag.value))))
        return format("%s lacks its value", flag.word);
    if (flag.option->kind == OPTION_INPUT)
        return format("'%.80s' is not a flag; quote a value that holds spaces", flag.word);
    return NULL;
}

static const char *fault_in_pattern(Driver driver, Flag flag)
{
    if (flag.option->kind == OPTION_INPUT && only_holds(flag.word, LETTERS DIGITS "_-=+") &&
        is_known(driver, CONCAT("-", flag.word)))
        return format("'%.80s' would match only a file; the flag is -%.80s", flag.word, flag.word);
    if (flag.option->kind == OPTION_UNKNOWN && strstr(flag.word, ",-") &&
        !matches_any(flag.word, "-W[alp],* -X* --*-options* *=*"))
        return "spaces stand between flags, and not commas";
    return NULL;
}

/* A pattern needs no value. */
static Flags patterns_of(Driver driver, Strings words)
{
    Flags patterns = {0};
    for (size_t i = 0; i < words.count; i++) {
        Flag pattern = flag_read_for(driver, words.at[i], words.at[i + 1]);
        if (swallows_a_flag(pattern))
            pattern = flag_read_for(driver, words.at[i], NULL);
        i += pattern.separate;
        PUSH(patterns, pattern);
    }
    return patterns;
}

const char *setting_read_flags(Setting *setting, const char *typed)
{
    Driver driver = setting->key->driver;
    bool adds = setting->key->kind == VALUE_FLAGS;
    /* Quotes around the whole value hold several flags, unless they make sense only as one. */
    const char *inner = unquoted(typed);
    Strings words;
    bool holds_several =
        inner != typed && read_words(driver, inner, &words) &&
        !FIRST(flag, flags_read_for(driver, words), fault_in_addition(driver, *flag));
    if (!holds_several && !read_words(driver, typed, &words))
        return "a quote is left open";
    setting->flags = adds ? flags_read_for(driver, words) : patterns_of(driver, words);
    const char *fault =
        FIRST(flag, setting->flags, (adds ? fault_in_addition : fault_in_pattern)(driver, *flag));
    if (fault)
        return fault;
    EACH (flag, setting->flags) {
        *flag = adds ? flag_with_paths_settled(setting, *flag) : *flag;
        flag_append_words(*flag, &setting->words);
    }
    setting->value = join(setting->words, " ");
    return NULL;
}
