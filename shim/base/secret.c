#include "shim/base/secret.h"

#include <ctype.h>
#include <sys/param.h>

#define SPACES " \t\r\n"
#define QUOTES "'\""

/* These match a name as `name_parts` spells it. */
#define PASSWORDS "*password* *passwd* *passphrase* *_secret_* *secret_ *credential*"
#define TOKENS                                                                                     \
    "*token_ *_key_ *apikey_ *accesskey_ *_auth_ *_authorization_ *_pass_ *?_pwd_ *?_pat_ "        \
    "_?*_token_* _?*_key_* _?*_auth_*"
#define SIGNATURES "*_sig_ *_signature_"
#define ABOUT_A_SECRET                                                                             \
    "*_file_ *_path_ *_dir_ *_sock_ *_url_ *_stdin_ *_size_ *_len_ *_length_ *_bits_ *_count_ "    \
    "*_dim_ *_type_ *_t_ _no_* _ask_*"

typedef enum { HARMLESS, TOKEN, PASSWORD } NameKind;

typedef struct {
    const char *start, *end;
} Span;

/* -DapiToken:STRING gives _api_token_. */
static const char *name_parts(const char *name)
{
    Text parts = {0};
    name += after_prefix(name, "-D") ? 2 : 0;
    for (const char *c = name; *c && !matches_any(c, ":STRING :INTERNAL"); c++) {
        if (c > name && islower((unsigned char)c[-1]) && isupper((unsigned char)*c))
            PUSH(parts, '_');
        PUSH(parts, *c);
    }
    return CONCAT("_", lower(join(split(text_string(parts), "_-.:"), "_")), "_");
}

/* $TOKEN and ${TOKEN} only say where the secret is. */
static bool is_reference(const char *value)
{
    return *value == '$' && only_holds(value + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_{}");
}

static NameKind kind_of(const char *name, bool in_query)
{
    name = name_parts(name);
    if (matches_any(name, ABOUT_A_SECRET))
        return HARMLESS;
    if (matches_any(name, PASSWORDS) || (in_query && matches_any(name, SIGNATURES)))
        return PASSWORD;
    return matches_any(name, TOKENS) ? TOKEN : HARMLESS;
}

static bool is_secret(NameKind kind, const char *value)
{
    if (!*value || is_reference(value) || matches_any(lower(value), "0 1 on off yes no true false"))
        return false;
    /* -DEOS_TOKEN=50256 and tiktoken=0.7 are no tokens, but 1234 is a password. */
    bool is_number = strlen(value) < 8 && only_holds(value, DIGITS ".");
    return kind == PASSWORD || (kind == TOKEN && !is_number);
}

static const char *text_of(Span span)
{
    return slice(span.start, (size_t)(span.end - span.start));
}

/* An apostrophe within single quotes, as shells and Python write it. */
static int apostrophe_size(const char *text)
{
    return after_prefix(text, "'\\''") ? 4 : after_prefix(text, "'\"'\"'") ? 5 : 0;
}

/* The value at `start`, within `quote` if that is open, or else within its own quotes. */
static Span value_at(const char *start, char quote, const char *enders)
{
    if (!quote && *start && strchr(QUOTES, *start))
        quote = *(apostrophe_size(start) ? start : start++);
    const char *end = start;
    if (quote) {
        while (*end &&
               (apostrophe_size(end) || *end != quote || !strchr(SPACES ";:,)" QUOTES, end[1])))
            end += MAX(apostrophe_size(end), 1 + (*end == '\\' && end[1]));
        return (Span){start, end};
    }
    while (*end && !strchr(enders, *end))
        end += 1 + (*end == '\\' && end[1]);
    while (end > start && strchr(QUOTES, end[-1]))
        end--;
    return (Span){start, end};
}

/* `host` follows a URL's ://. A name alone may be a token too, except for ssh's git@. */
static Span login_at(const char *host, bool is_ssh)
{
    size_t size = strcspn(host, SPACES "/"), name = strcspn(host, SPACES "/:@[");
    bool has_password = host[name] == ':';
    /* What follows the colon is a port, or else a password, which may hold a bare slash. */
    if (has_password && !memchr(host, '@', size) &&
        name + 1 + strspn(host + name + 1, DIGITS) < size)
        size = strcspn(host, SPACES);
    Span login = {host, memrchr(host, '@', size)};
    bool is_harmless = !login.end || (is_ssh && !has_password) ||
                       is_reference(text_of(login) + (has_password ? name + 1 : 0));
    return is_harmless ? (Span){0} : login;
}

/* The value after `sign`, which is the = of NAME=value or the space of --option value. */
static Span value_after(const char *text, const char *sign, bool is_one_word)
{
    const char *name = sign, *word = sign;
    while (name > text && strchr(LETTERS DIGITS "_-.:", name[-1]))
        name--;
    if (*sign == '=' ? sign[1] == '=' : !after_prefix(name, "--") || sign[1] == '-')
        return (Span){0};
    bool in_query = name > text && strchr("?&", name[-1]);
    NameKind kind = kind_of(text_of((Span){name, sign}), in_query);
    if (kind == HARMLESS)
        return (Span){0};
    while (word > text && !strchr(SPACES, word[-1]))
        word--;
    const char *opening = word + (*word == '$');
    bool is_quoted = *sign == '=' && strchr(QUOTES, *opening) && !in_query;
    Span value =
        value_at(sign + 1, (char)(is_quoted ? *opening : 0), in_query ? SPACES "&#" : SPACES);
    if (is_one_word && word == text && *sign == '=' && !in_query)
        value = (Span){sign + 1, strchr(sign, 0)};
    return is_secret(kind, text_of(value)) ? value : (Span){0};
}

static const char *mask(const char *text, bool is_one_word)
{
    Text shown = {0};
    bool in_url = false;
    for (const char *c = text, *rest; *c;) {
        Span secret = {0};
        in_url &= !strchr(SPACES, *c);
        if ((rest = after_prefix(c, "://"))) {
            in_url = true;
            secret = login_at(rest, c - text >= 3 && after_prefix(c - 3, "ssh"));
        } else if (in_url && (rest = after_prefix(c, "/t/"))) { /* conda's place for a token */
            secret = value_at(rest, 0, SPACES "/");
        } else if ((rest = after_prefix(c, "Authorization: "))) {
            secret = (Span){rest, rest + strcspn(rest, QUOTES "\n")};
        } else if (*c == '=' || *c == ' ') {
            secret = value_after(text, c, is_one_word);
        }
        if (secret.start == secret.end) {
            PUSH(shown, *c++);
            continue;
        }
        text_append(&shown, CONCAT(text_of((Span){c, secret.start}), MASK));
        c = secret.end;
    }
    return text_string(shown);
}

const char *masked(const char *text)
{
    return mask(text, false);
}

Strings masked_words(Strings words)
{
    Strings shown = {0};
    EACH (word, words) {
        bool is_value = word != words.at && after_prefix(word[-1], "--") &&
                        !strchr(word[-1], '=') && **word != '-';
        PUSH(shown,
             is_value && is_secret(kind_of(word[-1], false), *word) ? MASK : mask(*word, true));
    }
    return shown;
}
