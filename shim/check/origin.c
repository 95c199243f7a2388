#include "shim/check/check.h"

#define LIBBSD_NETBSD_VIS /* the header warns unless one of two forms is chosen */
#include <bsd/vis.h>
#include <jansson.h>

#define STORED_LINES "lines/"

/* Of pip and uv. All others are about other packages, or about how to install. */
#define OPTIONS_WITH_VALUE                                                                         \
    "-C --config-setting --config-settings --config-settings-package --global-option "             \
    "--build-option --build-constraint --build-constraints --no-build-isolation-package -i "       \
    "--index-url --extra-index-url --index --default-index --index-strategy -f --find-links "      \
    "--trusted-host"
#define PLAIN_OPTIONS "--no-build-isolation --use-pep517 --no-index --break-system-packages"

/* How build scripts name their switches. Any variable that the line itself sets is kept too. */
#define SWITCHES                                                                                   \
    "FORCE_* *_FORCE_* BUILD_* *_BUILD_* WITH_* *_WITH_* USE_* *_EXT "                             \
    "CMAKE_ARGS " ARCH_LIST_VARIABLE
#define NOT_SWITCHES "_* PIP_* UV_* CI_* NVCC_SHIM_* CONDA_* *BUILD_ID *BUILD_NUMBER *BUILD_UR[IL]"

static const char *field(json_t *object, const char *name)
{
    const char *text = json_string_value(json_object_get(object, name));
    return text ? CONCAT(text) : NULL;
}

static const char *path_of_url(const char *url)
{
    const char *rest = after_prefix(url, "file://");
    char *path = rest && *rest == '/' ? allocate(strlen(rest) + 1) : NULL;
    return path && strunvisx(path, rest, VIS_HTTPSTYLE) > 0 && *path == '/' ? path : NULL;
}

static Origin direct_origin(json_t *root, const char *url, const char *name)
{
    json_t *vcs = json_object_get(root, "vcs_info");
    const char *path = path_of_url(url), *below = field(root, "subdirectory");
    const char *hash = field(json_object_get(root, "archive_info"), "hash");
    Origin origin = {path ? FROM_PATH : FROM_URL, path ? path : url};
    origin.is_editable =
        json_is_true(json_object_get(json_object_get(root, "dir_info"), "editable"));
    if (ends_with(before_any(url, "?#"), ".whl"))
        origin.kind = FROM_WHEEL;
    if (path && json_object_get(root, "dir_info")) {
        origin.requirement = below ? path_join(path, below) : path;
        return origin;
    }
    url = replace_all(url, " ", "%20"); /* pip records it as it handed it to git */
    if (field(vcs, "vcs") && field(vcs, "commit_id"))
        url = CONCAT(field(vcs, "vcs"), "+", url, "@", field(vcs, "commit_id"));
    Strings fragment = STRINGS(hash);
    if (below)
        PUSH(fragment, CONCAT("subdirectory=", below));
    origin.requirement = CONCAT(name, " @ ", url, fragment.count ? "#" : NULL, join(fragment, "&"));
    return origin;
}

Origin origin_parse(const char *text, const char *name, const char *version)
{
    json_t *root = json_loads(text, 0, NULL);
    const char *url = field(root, "url");
    Origin origin = url ? direct_origin(root, url, name)
                        : (Origin){FROM_INDEX, NULL, CONCAT(name, "==", public_version(version))};
    json_decref(root);
    return origin;
}

static void take_options(StoredLine *line, const char *const *word)
{
    for (; *word; word++)
        if (matches_any(*word, OPTIONS_WITH_VALUE) && word[1]) {
            strings_extend(&line->options, STRINGS(word[0], word[1]));
            word++;
        } else if (matches_any(*word, PLAIN_OPTIONS " -[Cif]?*") ||
                   matches_any(before_any(*word, "="), OPTIONS_WITH_VALUE)) {
            PUSH(line->options, *word);
        }
}

StoredLine stored_line_of(Strings words)
{
    StoredLine line = {"", working_folder() ? working_folder() : ""};
    /* As this process got them, before `run` set any. */
    File given = file_head("/proc/self/environ", 16 * (size_t)MIB);
    EACH (entry, split_at_nuls(given.text, given.size))
        if (matches_any(before_any(*entry, "="), SWITCHES) &&
            !matches_any(before_any(*entry, "="), NOT_SWITCHES) && same(masked(*entry), *entry))
            PUSH(line.variables, *entry);
    const char **installer = FIND(word, words, matches_any(path_name(*word), "pip pip3* uv"));
    for (const char **word = words.at; installer && word < installer; word++)
        if (strchr(*word, '=') && only_holds(before_any(*word, "="), LETTERS DIGITS "_"))
            PUSH(line.variables, *word);
    /* The options after `uv run` may be a script's own. */
    if (installer && !same(installer[1], "run"))
        take_options(&line, installer + 1);
    return line;
}

/* The date tells one build from the next, and a restored install keeps it. */
static const char *stored_path(const char *binary)
{
    return state_path(
        CONCAT(STORED_LINES, digest(STRINGS(binary, format("%lld", file_time(binary))))));
}

void stored_line_save(const char *binary, StoredLine line)
{
    Strings fields = STRINGS(line.torch, line.directory);
    strings_extend(&fields, masked_words(line.variables));
    PUSH(fields, "--");
    strings_extend(&fields, masked_words(line.options));
    Text record = cache_encode(fields);
    const char *path = stored_path(binary);
    if (path)
        file_write(path, record.at, record.count, 0600);
}

StoredLine stored_line_load(const char *binary)
{
    const char *path = stored_path(binary);
    File record = path ? file_head(path, MIB) : (File){0};
    Strings fields = cache_decode(record.text, record.size);
    if (fields.count < 2)
        return (StoredLine){"", ""};
    StoredLine line = {fields.at[0], fields.at[1]};
    Strings *list = &line.variables;
    EACH (word, strings_from(fields.at + 2))
        if (list == &line.variables && same(*word, "--"))
            list = &line.options;
        else
            PUSH(*list, *word);
    return line;
}
