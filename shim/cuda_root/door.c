#include "shim/cuda_root/cuda_root.h"

bool is_door(const char *root)
{
    return same(path_link(path_join(root, "include")), "view/include");
}

const char *own_door(void)
{
    const char *shim = own_program("nvcc");
    return shim && is_door(path_prefix(shim)) ? path_prefix(shim) : NULL;
}

const char *door_view(const char *door)
{
    const char *view = path_link(path_join(door, "view"));
    return view && view_nvcc(view) ? view : NULL;
}

bool door_is_named(const char *door, const char *path)
{
    for (path = path_absolute(path); *path == '/' && path[1]; path = path_parent(path))
        if (matches_any(path_name(path), "include lib64"))
            return same(path_parent(path), door) ||
                   (is_door(path_parent(path)) && same_file(path_parent(path), door));
    return false;
}

static bool shows_release(const char *door, const Toolkit *toolkit)
{
    const char *view = door_view(door);
    return view && version_compare(view_release(view), toolkit->version) == 0;
}

static const char *shown_title(const char *door)
{
    const char *view = door_view(door);
    return view ? format("CUDA %s in %s", version_text(view_release(view)),
                         toolkit_inspect(view_nvcc(view))->root)
                : "no toolkit";
}

static Problem *past_the_door(Problem *problem, const Toolkit *toolkit)
{
    if (build_of_call()->python)
        problem_detail(problem, "or", "once for this environment: nvcc-shim enable");
    return problem_fix(problem, "%s",
                       build_under_run(CONCAT("--cuda ", version_text(toolkit->version))));
}

Problem *door_check(const char *door, const Toolkit *toolkit)
{
    if (shows_release(door, toolkit))
        return NULL;
    Problem *problem = problem_new(
        "door", "this compile needs CUDA %s, but takes its headers from %s, which shows %s",
        toolkit_title(toolkit), door, shown_title(door));
    problem_detail(
        problem, "why",
        "only a setup.py that asks for nvcc's version moves that directory; a JIT build or "
        "a Makefile does not");
    if ((build_of_call()->python && !build_of_call()->is_loose) || door_other_user(door))
        return past_the_door(problem, toolkit);
    problem_detail(
        problem, "or",
        "take the toolkit from CUDA_HOME, under nvcc-shim run or after nvcc-shim enable");
    return problem_fix(problem, "nvcc-shim door --cuda %s", version_text(toolkit->version));
}

static Problem *read_only(const char *door, const Toolkit *toolkit, int error)
{
    return past_the_door(
        problem_new("door", "this build needs CUDA %s, but %s shows %s and cannot be changed: %s",
                    version_text(toolkit->version), door, shown_title(door), strerror(error)),
        toolkit);
}

static bool is_carried(const char *library)
{
    const char *target = path_link(library);
    return target && *target == '/' && view_nvcc(path_prefix(target));
}

/* A program that g++ linked may have a run-time path into the door, and needs its own major. */
static void carry_libraries(const char *from, const char *to)
{
    EACH (library, path_expand(from, "lib64/lib*.so.*")) {
        const char *name = path_name(*library), *link = CONCAT(to, "/lib64/", name);
        const char *target = is_carried(*library) ? path_link(*library) : *library;
        if (only_holds(after_marker(name, ".so."), DIGITS) && !path_within(target, to) &&
            (!path_exists(link) || is_carried(link)))
            link_write(link, target);
    }
}

/* Within one release only the borrowed libraries differ, and whoever is there may keep them. */
static Problem *move(const char *door, const Toolkit *toolkit, const char *site)
{
    bool is_same_release = shows_release(door, toolkit);
    const char *view;
    Problem *problem = view_prepare(toolkit, site, &view);
    if (problem || same(door_view(door), view))
        return is_same_release ? NULL : problem;
    const char *holder = door_view(door) ? door_other_user(door) : NULL;
    if (holder && !is_same_release) {
        problem = problem_new("door", "this build needs CUDA %s, but another build holds %s on %s",
                              version_text(toolkit->version), door, shown_title(door));
        return past_the_door(problem_detail(problem, "holder", "%s", holder), toolkit);
    }
    const char *lender = holder ? view_lender(door_view(door)) : NULL;
    if (holder && !view_missing_part(door_view(door)) && (!lender || path_exists(lender)))
        return NULL;
    if (!is_same_release)
        view_touch(view);
    if (door_view(door))
        carry_libraries(door_view(door), view);
    if (!link_write(path_join(door, "view"), view))
        return is_same_release ? NULL : read_only(door, toolkit, errno);
    if (!is_same_release) {
        door_has_moved(door, version_text(toolkit->version));
        note(NOTICE, "%s now shows CUDA %s", door, toolkit_title(toolkit));
    }
    return NULL;
}

Problem *door_show(const char *door, const Toolkit *toolkit, const char *site)
{
    int lock = lock_file(path_join(door, "door.lock"), true), error = errno;
    if (lock < 0)
        return shows_release(door, toolkit) ? NULL : read_only(door, toolkit, error);
    Problem *problem = move(door, toolkit, site);
    if (!problem && build_is_starting())
        door_hold(door);
    close(lock);
    return problem;
}

static Problem *disturbed(const char *door, const Toolkit *toolkit)
{
    Problem *problem = problem_new(
        "door", "%s was moved while this build ran, so g++ may have read another toolkit's headers",
        door);
    if (!build_of_call()->is_loose)
        return past_the_door(problem, toolkit);
    return problem_fix(problem, "%s", build_again());
}

Problem *door_enter(const char *door, const Toolkit *toolkit, const char *site)
{
    int lock = lock_file(path_join(door, "door.lock"), true);
    Problem *problem = door_check(door, toolkit);
    if (!problem && door_moved_under_build(door))
        problem = disturbed(door, toolkit);
    if (lock < 0)
        return problem;
    if (!problem && site && !same(view_lender(door_view(door)), site))
        problem = move(door, toolkit, site);
    if (!problem)
        door_hold(door);
    close(lock);
    return problem;
}
