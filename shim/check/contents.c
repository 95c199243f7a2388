#include "shim/check/check.h"

#define SHARED_OBJECTS "*.so *.so.[0-9] *.so.[0-9]*[0-9]"

/* A line is `path,hash,size`, and a path that holds a comma is in quotes. */
Strings record_paths(const char *text, const char *part)
{
    Strings paths = {0};
    for (const char *end; *text; text = end + (*end != 0)) {
        end = strchrnul(text, '\n');
        const char *size = memrchr(text, ',', (size_t)(end - text));
        const char *hash = size ? memrchr(text, ',', (size_t)(size - text)) : NULL;
        size_t length = hash ? (size_t)(hash - text) : 0;
        if (length > 2 && *text == '"' && memmem(text, length, part, strlen(part)))
            PUSH(paths, replace_all(slice(text + 1, length - 2), "\"\"", "\""));
        else if (length && memmem(text, length, part, strlen(part)))
            PUSH(paths, slice(text, length));
    }
    return paths;
}

static Strings recorded(const Package *package, const char *record, const char *part)
{
    Strings paths = record_paths(record, part);
    EACH (path, paths)
        *path = path_from(package->site, *path);
    return paths;
}

Strings package_files(const Package *package)
{
    return recorded(package, package_info(package, "RECORD"), "");
}

static void add_below(Strings *paths, const char *directory)
{
    EACH (name, folder_names(directory)) {
        const char *path = path_join(directory, *name);
        struct stat status;
        if (lstat(path, &status) != 0)
            continue;
        if (S_ISDIR(status.st_mode) && !matches_any(*name, ".* build site-packages"))
            add_below(paths, path);
        else if (S_ISREG(status.st_mode) && matches_any(*name, SHARED_OBJECTS))
            PUSH(*paths, path);
    }
}

/* Adds those of the module or package that Python would import from `stem`. */
static void add_module(Strings *paths, const char *stem)
{
    const char *start = CONCAT(path_name(stem), ".");
    EACH (name, folder_names(path_parent(stem)))
        if (after_prefix(*name, start) && ends_with(*name, ".so"))
            PUSH(*paths, path_join(path_parent(stem), *name));
    add_below(paths, stem);
}

/* An editable install names its sources in a .pth file, or in a finder that setuptools writes. */
static Strings source_stems(const Package *package, const char *record, Strings sites)
{
    Strings stems = {0}, names = split(package_info(package, "top_level.txt"), "\r\n");
    names = names.count ? names : STRINGS(replace_all(package->name, "-", "_"));
    EACH (name, names)
        EACH (site, *record ? sites : STRINGS(package->site))
            if (!strchr(*name, '.') && !(*record && same(*site, package->site)))
                PUSH(stems, path_join(*site, *name));
    EACH (finder, recorded(package, record, "_finder.py"))
        EACH (word,
              split(before_any(after_marker(file_text(*finder, MIB), "\nMAPPING"), "\n"), "'"))
            if (**word == '/')
                PUSH(stems, *word);
    return stems;
}

Strings package_libraries(const Package *package, Strings sites)
{
    const char *record = package_info(package, "RECORD");
    Strings paths = FILTER(path, recorded(package, record, ".so"),
                           matches_any(path_name(*path), SHARED_OBJECTS));
    if (!*record || origin_parse(package_info(package, "direct_url.json"), "", "").is_editable)
        EACH (stem, source_stems(package, record, sites))
            add_module(&paths, *stem);
    return set_of(paths).items;
}
