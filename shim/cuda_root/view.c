#include "shim/cuda_root/cuda_root.h"

#include <sys/time.h>

/* What Debian's profile leaves to the system's directories. */
static const char missing_from_debian[] = "\nTOP = $(_HERE_)/..\n"
                                          "PATH += $(_HERE_):\n"
                                          "INCLUDES += \"-I$(TOP)/include\" $(_SPACE_)\n";

/*
 * A view has its own copy of the runtime. g++ and the linker read it without asking the shim, so it
 * must outlast a toolkit that is replaced in place.
 */
#define RUNTIME_FILES                                                                              \
    "cuda.h cuda_runtime*.h cuda_device_runtime_api.h driver_*s.h builtin_types.h device_types.h " \
    "library_types.h surface_types.h texture_types.h vector_*s.h* channel_descriptor.h libcudart*"
#define LENDER_LINK ".lender"

typedef struct {
    Strings headers, libraries, tools;
    const char *lender;
} Contents;

const char *view_nvcc(const char *root)
{
    return path_link(path_join(root, VIEW_LINK));
}

static bool add_link(const char *folder, const char *name, const char *target)
{
    return symlink(target, path_join(folder, name)) == 0 || errno == EEXIST;
}

static bool add_entry(const char *folder, const char *target)
{
    const char *name = path_name(target),
               *real = matches_any(name, RUNTIME_FILES) ? path_real(target) : NULL;
    if (!real)
        return add_link(folder, name, target);
    const char *kept = after_prefix(path_name(real), name) ? path_name(real) : name,
               *copy = path_join(folder, kept);
    return (path_exists(copy) || file_copy(real, copy, 0666)) && add_link(folder, name, kept);
}

static bool link_all(const char *folder, Strings targets)
{
    return make_folders(folder) &&
           !FIND(target, targets, path_exists(*target) && !add_entry(folder, *target));
}

/* PyPI's wheels have libcudart.so.13, but not the libcudart.so that -lcudart looks for. */
static bool link_plain_names(const char *folder, Strings libraries)
{
    bool linked = true;
    EACH (library, libraries) {
        const char *name = path_name(*library), *number = after_marker(name, ".so.");
        if (linked && number && only_holds(number, DIGITS))
            linked = add_link(folder, slice(name, (size_t)(number - 1 - name)), name);
    }
    return linked;
}

/* CMake takes the root from the profile's TOP, which conda's puts two directories further down. */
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
    return link_all(view, others) && link_all(bin, contents->tools) &&
           write_profile(bin, toolkit) && link_all(include, contents->headers) &&
           link_all(lib64, contents->libraries) && link_plain_names(lib64, contents->libraries) &&
           add_link(view, "lib", "lib64") && link_target_folder(view, toolkit) &&
           add_link(view, "nvvm", path_join(toolkit->root, toolkit->layout->nvvm)) &&
           (!contents->lender || add_link(view, LENDER_LINK, contents->lender)) &&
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

const char *view_lender(const char *view)
{
    return path_link(path_join(view, LENDER_LINK));
}

/* Releases before 0.3 share those directly under views/, and overwrite each other's programs. */
static Strings all_views(void)
{
    Strings views = path_expand(state_path(""), "views/cuda-*");
    strings_extend(&views, path_expand(state_path(""), "installs/*/views/cuda-*"));
    return views;
}

/*
 * Each isolated build has a PyTorch of its own, which is gone with it. A CMake cache may name any
 * other view, whose old shim would not know new settings.
 */
static void tend_views(void)
{
    EACH (view, all_views()) {
        const char *lender = view_lender(*view);
        if (lender && matches_any(lender, "*/pip-build-env-* */builds-v[0-9]*") &&
            !path_exists(lender))
            remove_tree(*view);
        else
            programs_refresh(*view);
    }
}

static void borrow(Contents *contents, const char *site, const Toolkit *toolkit)
{
    Strings headers = lent_entries(site, toolkit, "include", contents->headers);
    Strings libraries = lent_entries(site, toolkit, "lib", contents->libraries);
    strings_extend(&contents->headers, headers);
    strings_extend(&contents->libraries, libraries);
    contents->lender = headers.count || libraries.count ? site : NULL;
}

Problem *view_prepare(const Toolkit *toolkit, const char *site, const char **view)
{
    const char *home = programs_home();
    if (!home)
        return problem_fix(problem_new("damaged-install",
                                       "the shim's own nvcc is missing beside %s", invoked_path()),
                           "install nvcc-shim again");
    Contents contents = {layout_headers(toolkit), layout_libraries(toolkit), layout_tools(toolkit)};
    if (site)
        borrow(&contents, site, toolkit);
    const char *identity = digest(STRINGS(toolkit->stamp, digest(contents.headers),
                                          digest(contents.libraries), digest(contents.tools)));
    const char *release = version_text(toolkit->version);
    *view = state_path(
        format("installs/%.8s/views/cuda-%s-%.8s", digest(STRINGS(home)), release, identity));
    if (*view && !programs_are_current(*view))
        tend_views();
    if (!*view || !(view_nvcc(*view) || build(*view, toolkit, &contents)))
        return state_problem(CONCAT("the view of CUDA ", release));
    return programs_place(*view);
}

Version view_release(const char *view)
{
    return version_at(after_prefix(path_name(view), "cuda-"));
}

const char *view_missing_part(const char *view)
{
    const char **header =
        FIND(name, split(PYTORCH_NEEDS, " "), !path_exists(CONCAT(view, "/include/", *name)));
    return header                                               ? *header
           : path_exists(path_join(view, "lib64/libcudart.so")) ? NULL
                                                                : "libcudart.so";
}

void view_touch(const char *view)
{
    EACH (header, path_expand(view, "include/*.h"))
        if (!path_link(*header))
            utimes(*header, NULL);
}

void views_remove_under(const char *folder)
{
    EACH (view, all_views())
        if (view_nvcc(*view) && path_within(view_nvcc(*view), folder))
            remove_tree(*view);
}
