#include "shim/arguments/arguments.h"

Flag flag_with_value(Flag flag, const char *value)
{
    if (!flag.separate)
        flag.word = CONCAT(slice(flag.word, strlen(flag.word) - strlen(flag.value)), value);
    flag.value = value;
    return flag;
}

void flag_append_words(Flag flag, Strings *words)
{
    PUSH(*words, flag.word);
    if (flag.separate)
        PUSH(*words, flag.value);
}

const char *flag_text(Flag flag)
{
    return join(masked_words(STRINGS(flag.word, flag.separate ? flag.value : NULL)), " ");
}
