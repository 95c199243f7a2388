#include "config/config.h"

#include <iconv.h>

const char *as_utf8(const char *bytes, size_t size)
{
    bool has_nul = memchr(bytes, 0, size);
    bool big_mark = after_prefix(bytes, "\xfe\xff"), little_mark = after_prefix(bytes, "\xff\xfe");
    if (!has_nul && !big_mark && !little_mark)
        return bytes;
    /* With no mark, UTF-16 shows by a NUL beside each of its first letters. */
    bool is_bare = size >= 4 && ((!bytes[0] && !bytes[2]) || (!bytes[1] && !bytes[3]));
    if (size % 2 || (!big_mark && !little_mark && !is_bare))
        return NULL;
    iconv_t decoder = iconv_open("UTF-8//IGNORE", big_mark || !bytes[0] ? "UTF-16BE" : "UTF-16LE");
    size_t room = 2 * size;
    char *text = allocate(room + 1), *end = text, *rest = (char *)bytes;
    /* A piece of a log may begin or end with half of a character. */
    while (iconv(decoder, &rest, &size, &end, &room) == (size_t)-1 && errno == EILSEQ && size)
        continue;
    iconv_close(decoder);
    return size <= 2 && strchr(text, 0) == end ? replace_all(text, "\ufeff", "") : NULL;
}

static const char *replace_each(const char *text, const char *marks, const char *plain)
{
    EACH (mark, split(marks, " "))
        text = replace_all(text, *mark, plain);
    return text;
}

const char *plain_spaces(const char *text)
{
    return replace_each(replace_each(text, "\ufeff \u200b", ""), "\u00a0 \u202f", " ");
}

const char *plain_punctuation(const char *text)
{
    text = replace_each(plain_spaces(text), "\u201c \u201d \u201e", "\"");
    return replace_each(text, "\u2018 \u2019", "'");
}

const char *take_line(const char **cursor)
{
    if (!**cursor)
        return NULL;
    size_t size = strcspn(*cursor, "\r\n");
    const char *line = slice(*cursor, size);
    *cursor += size;
    *cursor += after_prefix(*cursor, "\r\n") ? 2 : **cursor != 0;
    return line;
}
