/* A preprocessed file, whose lean text must keep the number of every line. */
#include "shim/speed/speed.h"
#include "tests/fuzz/fuzz.h"

static size_t lines_in(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

void fuzz(const char *text, size_t size)
{
    const char *whole = CONCAT("# 0 \"<command-line>\"\n", slice(text, size));
    assert(lines_in(lean_text(whole, HEADERS_LEANEST)) == lines_in(whole));
}
