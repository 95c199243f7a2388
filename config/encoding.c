#include "config/encoding.h"

static void append_utf8(Text *text, unsigned point)
{
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    int rest = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    PUSH(*text, (char)(leads[rest] | point >> 6 * rest));
    while (rest--)
        PUSH(*text, (char)(0x80 | (point >> 6 * rest & 0x3f)));
}

/* iconv would load modules at run time, which a static program cannot count on. */
static const char *from_utf16(const unsigned char *bytes, size_t size, bool big_endian)
{
    Text text = {0};
    unsigned high = 0;
    for (size_t i = 0; i + 1 < size; i += 2) {
        unsigned unit = (unsigned)bytes[i + !big_endian] << 8 | bytes[i + big_endian];
        if (!unit)
            return NULL;
        if (unit >> 10 == 0x36)
            high = unit & 0x3ff;
        else if (unit != 0xfeff)
            append_utf8(&text, unit >> 10 == 0x37 ? 0x10000 + (high << 10 | (unit & 0x3ff)) : unit);
    }
    return text_string(text);
}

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
    return from_utf16((const unsigned char *)bytes, size, big_mark || !bytes[0]);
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
