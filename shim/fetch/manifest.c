#include "shim/fetch/fetching.h"

#include <bsd/stdlib.h>

#define MANIFEST_PREFIX "redistrib_"

const char *manifest_name_in_index(const char *index, Version wanted)
{
    const char *newest = NULL;
    while ((index = after_marker(index, MANIFEST_PREFIX))) {
        size_t size = strspn(index, DIGITS ".");
        const char *name = CONCAT(MANIFEST_PREFIX, slice(index, size), "json");
        if (after_prefix(index + size, "json") && version_fits(version_at(index), wanted) &&
            (!newest || strverscmp(name, newest) > 0))
            newest = name;
    }
    return newest;
}

static const char *read_component(const char *name, const json_t *component, const json_t *archive,
                                  Downloads *downloads)
{
    const json_t *size = json_object_get(archive, "size");
    const char *error = NULL, *size_text = json_is_integer(size)
                                               ? format("%lld", json_integer_value(size))
                                               : text_at(archive, "size");
    Download download = {text_at(archive, "relative_path"), lower(text_at(archive, "sha256")),
                         text_at(component, "license"), strtonum(size_text, 1, 1LL << 40, &error)};
    if (!matches_any(download.path, "[a-zA-Z0-9]*.tar*") || strstr(download.path, "..") ||
        !only_holds(download.path, LETTERS DIGITS "_-+./"))
        return format("%s has the path '%.80s'", name, download.path);
    if (strlen(download.sha256) != 64 || !only_holds(download.sha256, DIGITS "abcdef"))
        return format("%s has no SHA-256", name);
    if (error)
        return format("%s has no size", name);
    PUSH(*downloads, download);
    return NULL;
}

static const char *read_part(const json_t *manifest, const Part *part, Version version,
                             const char *platform, Downloads *downloads)
{
    Strings names = part_names(part, SOURCE_NVIDIA, version);
    const char *fault = NULL;
    for (size_t i = 0; i < names.count && !fault; i++) {
        const json_t *component = json_object_get(manifest, names.at[i]);
        const json_t *archive = json_object_get(component, platform);
        if (archive)
            fault = read_component(names.at[i], component, archive, downloads);
        else if (part->required && i == 0)
            fault = format("it has no %s for %s", names.at[i], platform);
    }
    return fault;
}

const char *manifest_read(const char *text, Version version, Parts parts, Platform platform,
                          Downloads *downloads)
{
    json_error_t error;
    json_t *manifest = json_loads(text, 0, &error);
    if (!manifest)
        return format("it is not JSON (line %d: %s)", error.line, error.text);
    const char *name = platform_in_manifest(platform, version);
    const char *fault =
        FIRST(part, parts_listed(parts), read_part(manifest, part, version, name, downloads));
    json_decref(manifest);
    return fault;
}
