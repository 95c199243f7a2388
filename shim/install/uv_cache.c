#include "shim/install/install.h"

/* uv keeps each kind of entry in a directory of its own. All but this kind stay shared, by links.
 */
#define BUILT "sdists-v*"
#define KINDS "*-v[0-9]*"
#define OWN "/nvcc-shim/"
#define REUSE "_NVCC_SHIM_REUSE"

static const char *shared, *own;

const char *uv_cache_reuse(const char *name, const char *version, const char *tag)
{
    return format(REUSE "=%s/%s/*/*-%s.whl", name, version, tag);
}

/* Without the network, uv needs the index's page for the package as well as the wheel. */
static bool can_reuse(const char *wheel)
{
    return wheel && FIND(index, STRINGS("pypi", "index/*"),
                         path_expand(own, CONCAT(BUILT, "/", *index, "/", wheel)).count &&
                             path_expand(own, CONCAT("simple-v*/", *index, "/",
                                                     before_any(wheel, "/"), ".*"))
                                 .count);
}

Strings uv_cache_enter(const InstallLine *line, Strings words, const char *decision)
{
    Strings question = STRINGS(line->words.at[0], "cache", "dir", "--color=never");
    strings_extend(&question, install_line_options(line, "--no-config",
                                                   "--cache-dir --config-file --directory"));
    Outcome answer = child_ask((Child){.words = question, .errors = capture_open()});
    if (!answer.succeeded || install_line_has(line, "-n --no-cache") || variable("UV_NO_CACHE"))
        return words;
    shared = path_from(line->directory, before_any(answer.text, "\n"));
    /* An outer `run` has done the same, for its own decision. */
    if (ends_with(CONCAT(path_parent(shared), "/"), OWN))
        shared = path_prefix(shared);
    own = CONCAT(shared, OWN, decision);
    if (!make_folders(own))
        return words;
    EACH (kind, path_expand(shared, KINDS))
        if (!matches_any(path_name(*kind), BUILT))
            (void)!symlink(CONCAT("../../", path_name(*kind)), path_join(own, path_name(*kind)));
    setenv("UV_CACHE_DIR", own, 1);
    if (can_reuse(variable(REUSE)))
        setenv("UV_OFFLINE", "1", 1);
    unsetenv(REUSE);
    return FILTER(word, words,
                  !same(before_any(*word, "="), "--cache-dir") &&
                      (word == words.at || !same(word[-1], "--cache-dir")));
}

/* A kind that uv has made only now is moved to where the next decision finds it. */
void uv_cache_leave(void)
{
    EACH (kind, own ? path_expand(own, KINDS) : (Strings){0}) {
        const char *name = path_name(*kind);
        if (!matches_any(name, BUILT) && !path_link(*kind) &&
            rename(*kind, path_join(shared, name)) == 0)
            (void)!symlink(CONCAT("../../", name), *kind);
    }
}
