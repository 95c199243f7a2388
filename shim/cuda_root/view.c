#include "shim/cuda_root/view.h"

#include "shim/base/file.h"
#include "shim/base/path.h"
#include "shim/base/self.h"
#include "shim/base/state.h"
#include "shim/toolkit/discover.h"
#include "shim/toolkit/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

/* What Debian's profile leaves to the system's folders. */
static const char missing_from_debian[] = "\nTOP = $(_HERE_)/..\n"
                                          "PATH += $(_HERE_):\n"
                                          "INCLUDES += \"-I$(TOP)/include\" $(_SPACE_)\n";

typedef struct {
    Strings headers, libraries, tools;
} Contents;

const char *view_nvcc(const char *root)
{
    return path_link(path_join(root, VIEW_LINK));
}

static bool add_link(const char *folder, const char *name, const char *target)
{
    return symlink(target, path_join(folder, name)) == 0 || errno == EEXIST;
}

static bool link_all(const char *folder, Strings targets)
{
    bool linked = make_folders(folder);
    EACH (target, targets)
        if (linked && path_exists(*target))
            linked = add_link(folder, path_name(*target), *target);
    return linked;
}

static bool copy_file(const char *from, const char *to, mode_t mode)
{
    File file;
    if (!file_read(from, 64 * (size_t)MIB, &file) || !file_write(to, file.text, file.size, mode))
        return false;
    return utimensat(AT_FDCWD, to, (struct timespec[]){file.status.st_atim, file.status.st_mtim},
                     0) == 0;
}

/* PyPI's wheels have libcudart.so.13, but not the libcudart.so that -lcudart looks for. */
static bool link_plain_names(const char *folder, Strings libraries)
{
    bool linked = true;
    EACH (library, libraries) {
        const char *name = path_name(*library), *number = after_marker(name, ".so.");
        if (linked && number && only_holds(number, DIGITS))
            linked = add_link(folder, slice(name, (size_t)(number - 1 - name)), *library);
    }
    return linked;
}

/* CMake takes the root from the profile's TOP, which conda's puts two folders further down. */
static bool write_profile(const char *bin, const Toolkit *toolkit)
{
    const char *text = file_text(CONCAT(toolkit->nvcc, ".profile"), MIB);
    if (!text)
        return true;
    text = CONCAT(replace_all(text, "$(_HERE_)/../$(_TARGET_DIR_)", "$(_HERE_)/.."),
                  toolkit->layout->in_system_folders ? missing_from_debian : "");
    return file_write(path_join(bin, "nvcc.profile"), text, strlen(text), 0666);
}

/* Meson knows a toolkit by these names alone. */
static bool link_target_folder(const char *view, const Toolkit *toolkit)
{
    const char *target = path_join(view, layout_target_folder(toolkit));
    return make_folders(target) && add_link(target, "include", "../../include") &&
           add_link(target, "lib", "../../lib64");
}

static bool fill(const char *view, const Toolkit *toolkit, const Contents *contents)
{
    const char *bin = path_join(view, "bin"), *include = path_join(view, "include");
    const char *lib64 = path_join(view, "lib64");
    Strings others = path_expand(toolkit->root, "extras");
    strings_extend(&others, path_expand(toolkit->root, "version.*"));
    /* The header is a copy so that the front door can touch it, which makes ninja rebuild. */
    return link_all(view, others) && link_all(bin, contents->tools) &&
           write_profile(bin, toolkit) &&
           copy_file(path_join(toolkit->include, RUNTIME_HEADER),
                     path_join(include, RUNTIME_HEADER), 0666) &&
           link_all(include, contents->headers) && link_all(lib64, contents->libraries) &&
           link_plain_names(lib64, contents->libraries) && add_link(view, "lib", "lib64") &&
           link_target_folder(view, toolkit) &&
           add_link(view, "nvvm", path_join(toolkit->root, toolkit->layout->nvvm)) &&
           add_link(view, VIEW_LINK, toolkit->nvcc);
}

static bool build(const char *view, const Toolkit *toolkit, const Contents *contents)
{
    if (!make_folders(path_parent(view)))
        return false;
    const char *draft = temporary_name(view);
    bool built = fill(draft, toolkit, contents) && rename(draft, view) == 0;
    int error = errno;
    remove_tree(draft);
    built = built || view_nvcc(view); /* another process may have been first */
    errno = error;
    return built;
}

/* A copy, since a build that resolves a link would leave the view. It follows upgrades. */
static bool place_shim(const char *view)
{
    const char *shim = own_program("nvcc"), *copy = path_join(view, "bin/nvcc");
    struct stat ours, theirs;
    if (!shim || stat(shim, &ours) != 0) {
        errno = ENOENT;
        return false;
    }
    if (stat(copy, &theirs) == 0 && ours.st_size == theirs.st_size &&
        ours.st_mtime == theirs.st_mtime)
        return true;
    return copy_file(shim, copy, 0777) || is_program(copy);
}

Problem *view_prepare(const Toolkit *toolkit, const char **view)
{
    if (!own_program("nvcc"))
        return problem_fix(problem_new("the shim's own nvcc is missing beside %s", invoked_path()),
                           "install nvcc-shim again");
    Contents contents = {layout_headers(toolkit), layout_libraries(toolkit), layout_tools(toolkit)};
    const char *identity = digest(STRINGS(toolkit->stamp, digest(contents.headers),
                                          digest(contents.libraries), digest(contents.tools)));
    *view =
        state_path(format(VIEWS_FOLDER "/cuda-%s-%.8s", version_text(toolkit->version), identity));
    if (*view && (view_nvcc(*view) || build(*view, toolkit, &contents)) && place_shim(*view))
        return NULL;
    return state_problem(CONCAT("the view of CUDA ", version_text(toolkit->version)));
}

Problem *view_check(const char *view, const Toolkit *toolkit)
{
    Version made_for = version_at(after_prefix(path_name(view), "cuda-"));
    if (!made_for.major || version_compare(made_for, toolkit->version) == 0)
        return NULL;
    return problem_fix(problem_new("this build was set up for CUDA %s, which has changed to %s",
                                   version_text(made_for), toolkit_title(toolkit)),
                       "eval \"$(nvcc-shim env)\", and delete the project's build folder");
}

void views_remove_under(const char *folder)
{
    Strings views = path_expand(state_path(VIEWS_FOLDER), "*");
    EACH (view, views) {
        const char *nvcc = view_nvcc(*view);
        if (nvcc && path_within(nvcc, folder))
            remove_tree(*view);
    }
}
