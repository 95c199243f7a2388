#include "shim/base/version.h"

#include "shim/base/text.h"

Version version_at(const char *text)
{
    int major = text ? take_number(&text) : -1;
    if (major <= 0)
        return (Version){0};
    if (*text++ != '.')
        return (Version){major, ANY_MINOR};
    return (Version){major, take_number(&text)};
}

Version version_parse_cuda(const char *text)
{
    text = lower(text);
    const char *tag = after_prefix(text, "cu");
    Version version = {0};
    if (tag && *tag && only_holds(tag, DIGITS)) {
        int number = take_number(&tag);
        version = number >= 80 ? (Version){number / 10, number % 10} : (Version){number, ANY_MINOR};
    } else {
        if (after_prefix(text, "cuda"))
            text += 4 + strspn(text + 4, "- ");
        text += *text == 'v';
        bool is_dotted =
            only_holds(text, DIGITS ".") && !strstr(text, "..") && !ends_with(text, ".");
        if (is_dotted || same(text + strspn(text, DIGITS), ".x"))
            version = version_at(text);
    }
    return version.major >= 7 && version.major < 80 && version.minor < 100 ? version : (Version){0};
}

const char *version_text(Version version)
{
    return format(version.minor < 0 ? "%d" : "%d.%d", version.major, version.minor);
}

int version_compare(Version a, Version b)
{
    return a.major != b.major ? a.major - b.major : a.minor - b.minor;
}

bool version_fits(Version version, Version wanted)
{
    return version.major == wanted.major &&
           (wanted.minor == ANY_MINOR || version.minor == wanted.minor);
}
