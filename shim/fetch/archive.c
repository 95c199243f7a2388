#include "shim/fetch/fetching.h"

static Problem *refused(const char *member, const char *why)
{
    return problem_fix(
        problem_new("archive", "refused an archive: its member '%s' %s", member, why),
        "do not trust this mirror; fetch from another source");
}

/* Moves by rename and never follows a link, so nothing can be written through one. */
static bool merge(const char *from, const char *to)
{
    struct stat source, target;
    if (lstat(from, &source) != 0)
        return false;
    if (!S_ISDIR(source.st_mode) || lstat(to, &target) != 0 || !S_ISDIR(target.st_mode))
        return rename(from, to) == 0;
    return !FIND(name, folder_names(from), !merge(path_join(from, *name), path_join(to, *name)));
}

static Problem *check_tree(const char *path, const char *root)
{
    struct stat status;
    if (lstat(path, &status) != 0 || S_ISREG(status.st_mode))
        return NULL;
    const char *member = path + strlen(root) + (strlen(path) > strlen(root)),
               *target = path_link(path);
    if (target) {
        const char *real = path_real(path);
        bool stays = real ? path_within(real, root) : *target != '/' && !strstr(target, "..");
        return stays ? NULL : refused(member, "links out of the target directory");
    }
    if (!S_ISDIR(status.st_mode))
        return refused(member, "is not a file, directory or link");
    return FIRST(name, folder_names(path), check_tree(path_join(path, *name), root));
}

Problem *archive_check_links(const char *folder)
{
    const char *root = path_real(folder);
    return root ? check_tree(root, root) : NULL;
}

static Problem *cannot_unpack(const char *archive, const char *why)
{
    return problem_fix(problem_new("archive", "cannot unpack %s: %s", path_name(archive), why),
                       "make sure that tar and xz are installed, and run it again");
}

Problem *archive_unpack(const char *archive, const char *folder)
{
    const char *staging = path_join(folder, ".unpacking");
    if (!remove_tree(staging) || !make_folders(staging))
        return cannot_unpack(archive, strerror(errno));
    /* Into an empty directory, GNU tar makes links last, so no member is written through one. */
    int errors = capture_open();
    Outcome outcome = child_ask((Child){.words = STRINGS("tar", "-xvf", archive, "--no-same-owner",
                                                         "--no-same-permissions", "-C", staging),
                                        .changes = STRINGS("TAR_OPTIONS", "LC_ALL=C"),
                                        .errors = errors});
    const char *complaint = before_any(capture_read(errors).at, "\n");
    close(errors);
    /* tar is not relied on to refuse such names: some strip them and go on. */
    EACH (member, split(outcome.text, "\n"))
        if (**member == '/' || strings_have(split(*member, "/"), ".."))
            return refused(*member, "leaves the target directory");
    if (!outcome.succeeded)
        return cannot_unpack(
            archive, complaint && *complaint ? complaint : CONCAT("tar: ", outcome_text(&outcome)));
    Strings tops = folder_names(staging);
    const char *top = tops.count == 1 ? path_join(staging, tops.at[0]) : NULL;
    if (!top || path_link(top) || !is_folder(top))
        return refused(tops.count ? tops.at[tops.count - 1] : "",
                       "is not the archive's one top directory");
    /* Every archive has a LICENSE at its top; each is kept. */
    rename(path_join(top, "LICENSE"), path_join(top, CONCAT("LICENSE.", tops.at[0])));
    return merge(top, folder) && remove_tree(staging) ? NULL
                                                      : cannot_unpack(archive, strerror(errno));
}
