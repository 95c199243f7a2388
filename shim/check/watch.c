#include "shim/check/check.h"

/* Every installer makes this directory anew. */
static const char *stamp_of(const Package *package)
{
    return CONCAT(package->info, " ", file_stamp(package->info));
}

Snapshot snapshot_take(const char *python)
{
    Snapshot snapshot = {python};
    if (!python)
        return snapshot;
    Packages packages = packages_in(python_package_folders(path_absolute(python)));
    EACH (package, packages)
        set_add(&snapshot.packages, stamp_of(package));
    const Package *torch = package_named(packages, "torch");
    snapshot.torch = torch ? stamp_of(torch) : NULL;
    return snapshot;
}

static void store_line(const Site *site, const Extension *extension, Strings words, bool same_torch)
{
    const Package *package = &extension->package;
    if (package_is_prebuilt(package) ||
        origin_parse(package_info(package, "direct_url.json"), "", "").kind == FROM_WHEEL)
        return;
    StoredLine line = stored_line_of(words);
    /* Otherwise it may have been built with the PyTorch that was there before, or with a third. */
    if (same_torch && site->torch && !extension->unchecked &&
        !(extension->problem && matches_any(extension->problem->id, CAUSED_BY_TORCH)))
        line.torch = site->torch->version;
    stored_line_save(extension->files.at[0]->path, line);
}

Problems snapshot_check(const Snapshot *before, Strings line, const Settings *settings)
{
    Problems problems = {0};
    Snapshot now = snapshot_take(before->python);
    bool same_torch = same(now.torch, before->torch);
    if (same_torch && !FIND(stamp, now.packages.items, !set_has(&before->packages, *stamp)))
        return problems;
    Machine machine = machine_detect(NULL);
    Site site = site_of(before->python, settings, &machine);
    EACH (package, site.packages) {
        bool is_new = !set_has(&before->packages, stamp_of(package));
        const Extension *extension = is_new || !same_torch ? check_package(&site, package) : NULL;
        if (!extension)
            continue;
        if (is_new)
            store_line(&site, extension, line, same_torch);
        if (extension->problem && (is_new || matches_any(extension->problem->id, CAUSED_BY_TORCH)))
            PUSH(problems, extension->problem);
    }
    return problems;
}
