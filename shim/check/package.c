#include "shim/check/check.h"

Packages packages_in(Strings sites)
{
    Packages packages = {0};
    EACH (site, sites)
        EACH (entry, folder_names(*site)) {
            const char *title = same(*entry, "EGG-INFO") ? path_name(*site) : *entry;
            /* pip puts a ~ before what it is about to delete. */
            if (!matches_any(*entry, "[!~.]*.dist-info [!~.]*.egg-info EGG-INFO"))
                continue;
            const char *name = before_any(replace_all(title, ".egg-info", ""), "-");
            PUSH(packages, {package_normal_name(name), *site, path_join(*site, *entry)});
        }
    return packages;
}

const Package *package_named(Packages packages, const char *name)
{
    return FIND(package, packages, same(package->name, name));
}

const char *package_info(const Package *package, const char *name)
{
    const char *text = file_text(path_join(package->info, name), 256 * (size_t)MIB);
    return text ? text : "";
}

/* Such as `torch (==2.7.1) ; extra == "gpu"`. */
static void read_requirement(Metadata *metadata, const char *text)
{
    size_t size = strspn(text, LETTERS DIGITS "-_.");
    const char *name = package_normal_name(slice(text, size));
    PUSH(metadata->requires, name);
    if (!same(name, "torch") || strstr(text, "extra"))
        return;
    EACH (clause, split(join(split(before_any(text + size, ";"), " ()"), ""), ","))
        if (after_prefix(*clause, ">="))
            metadata->oldest_torch = after_prefix(*clause, ">=");
        else if (matches_any(*clause, "==[0-9]*") && !strchr(*clause, '*') && !strchr(text, ';'))
            metadata->torch = after_prefix(*clause, "==");
}

Metadata metadata_parse(const char *text)
{
    Metadata metadata = {""};
    for (const char *line, *value; (line = take_line(&text)) && *line;)
        if ((value = after_prefix(line, "Version:")))
            metadata.version = trim(value);
        else if ((value = after_prefix(line, "Requires-Dist:")))
            read_requirement(&metadata, trim(value));
    return metadata;
}

Metadata package_metadata(const Package *package)
{
    bool is_wheel = ends_with(package->info, ".dist-info");
    return metadata_parse(package_info(package, is_wheel ? "METADATA" : "PKG-INFO"));
}

/* Some publishers only rename their wheels, and then the tag inside is that of a local build. */
bool package_is_prebuilt(const Package *package)
{
    if (strstr(package_info(package, "WHEEL"), "-manylinux"))
        return true;
    return !*package_info(package, "direct_url.json") &&
           (matches_any(package->name, "torchvision torchaudio torchtext") ||
            package_metadata(package).torch);
}

const char *public_version(const char *version)
{
    return before_any(version, "+");
}
