#include "shim/check/check.h"

enum { LARGEST_SEARCHED = 512 * MIB };

/* Python's own zipfile checks each CRC, and keeps every name within the directory. */
static const char unpacker[] =
    "import sys, zipfile\n"
    "try:\n"
    "    with zipfile.ZipFile(sys.argv[1]) as wheel:\n"
    "        wheel.extractall(sys.argv[2], [name for name in wheel.namelist()\n"
    "                                       if '.so' in name or '.dist-info/' in name])\n"
    "except Exception as error:\n"
    "    sys.exit(str(error) or type(error).__name__)\n";

static Problem *damaged(const char *path, const char *why)
{
    Problem *problem = problem_new("damaged-wheel", "cannot read the wheel %s: %s", path, why);
    return problem_fix(problem, "download or copy it again");
}

static void note_run_paths(Extension *extension)
{
    Set paths = {0};
    EACH (file, extension->files)
        EACH (path, (*file)->run_paths)
            if (**path == '/')
                set_add(&paths, *path);
    if (paths.items.count)
        PUSH(extension->notes,
             CONCAT("it looks for libraries where it was built, in ", join(paths.items, ", ")));
}

/* nvcc cannot keep it out of the line tables of GPU code, and a build script may write it too. */
static void note_state_directory(Extension *extension)
{
    const char *state = state_path("");
    File file;
    EACH (path, extension->libraries)
        if (file_read(*path, LARGEST_SEARCHED, &file) &&
            memmem(file.text, file.size, state, strlen(state)))
            PUSH(extension->notes, CONCAT(path_name(*path), " holds the path ", state));
}

static Problem *check_unpacked(Site *site, const char *path, const char *directory,
                               Extension **extension)
{
    Outcome outcome = child_ask(
        (Child){.words = STRINGS(site->python, "-I", "-S", "-c", unpacker, path, directory)});
    if (!outcome.succeeded) {
        Problem *full = disk_problem("the wheel's files", STATE_DISK, outcome.text);
        return full ? full
                    : damaged(path, *outcome.text ? trim(outcome.text) : outcome_text(&outcome));
    }
    Packages packages = packages_in(STRINGS(directory));
    if (!packages.at || !*package_info(packages.at, "RECORD"))
        return damaged(path, "it has no list of its files");
    const char *tags = package_info(packages.at, "WHEEL");
    if (strstr(tags, "-win") || strstr(tags, "-macosx"))
        return problem_fix(problem_new("other-platform", "the wheel %s is not for Linux", path),
                           "get the one whose name holds linux");
    if (FIND(file, package_files(packages.at), !path_within(*file, directory)))
        return damaged(path, "it lists a file outside itself");
    if (!(*extension = extension_of(packages.at, (Strings){0})))
        return NULL;
    (*extension)->wheel = path;
    extension_judge(site, *extension);
    note_run_paths(*extension);
    note_state_directory(*extension);
    return NULL;
}

Problem *check_wheel(Site *site, const char *path, Extension **extension)
{
    *extension = NULL;
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return problem_fix(problem_new("not-installed", "there is no wheel at %s", path),
                           "name the path of a .whl file");
    const char *place = state_path("cache/wheel");
    const char *directory = place ? temporary_name(place) : NULL;
    if (!directory || !make_folders(directory))
        return state_problem("the wheel's files");
    Problem *problem = check_unpacked(site, path, directory, extension);
    remove_tree(directory);
    return problem;
}
