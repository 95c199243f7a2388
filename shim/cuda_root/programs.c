#include "shim/cuda_root/programs.h"

#include "shim/base/file.h"
#include "shim/base/path.h"
#include "shim/base/self.h"
#include "shim/base/state.h"
#include "shim/host/compiler.h"

#define LAUNCHER_LINK ".launcher"

static bool is_current(const char *copy, const char *original)
{
    struct stat ours, theirs;
    return stat(original, &ours) == 0 && stat(copy, &theirs) == 0 &&
           ours.st_size == theirs.st_size && ours.st_mtime == theirs.st_mtime;
}

static bool copy_tree(const char *from, const char *to)
{
    if (!is_folder(from))
        return is_current(to, from) || file_copy(from, to, 0666);
    bool copied = true;
    Strings names = folder_names(from);
    EACH (name, names)
        copied = copied && copy_tree(path_join(from, *name), path_join(to, *name));
    return copied;
}

/*
 * Copies, since a tool that resolves a link would leave the view. bin/nvcc, the last, marks all as
 * done.
 */
static bool refresh(const char *view, const char *shim)
{
    const char *cures = own_cures(), *command = own_program("nvcc-shim");
    bool placed = (!cures || copy_tree(cures, path_join(view, "cures"))) &&
                  (!command || link_write(path_join(view, "bin/nvcc-shim"), command));
    Strings programs = path_expand(view, "cxx-*/*");
    PUSH(programs, path_join(view, "bin/nvcc"));
    EACH (program, programs)
        placed = placed && file_copy(shim, *program, 0777);
    return placed;
}

/* A CMake cache may name any view, and its old shim would not know new settings. */
static void refresh_older(const char *views, const char *shim)
{
    struct stat ours, theirs;
    Strings copies = stat(shim, &ours) == 0 ? path_expand(views, "*/bin/nvcc") : (Strings){0};
    EACH (copy, copies)
        if (stat(*copy, &theirs) == 0 && theirs.st_mtime < ours.st_mtime)
            refresh(path_prefix(*copy), shim);
}

Problem *programs_place(const char *view)
{
    const char *shim = own_program("nvcc"), *copy = path_join(view, "bin/nvcc");
    if (!shim)
        return problem_fix(problem_new("damaged-install",
                                       "the shim's own nvcc is missing beside %s", invoked_path()),
                           "install nvcc-shim again");
    if (is_current(copy, shim))
        return NULL;
    if (!refresh(view, shim) && !is_program(copy))
        return state_problem(view);
    refresh_older(path_parent(view), shim);
    return NULL;
}

Problem *cxx_driver_place(const char *view, RealCompiler real, const char **driver)
{
    const char *folder = format("%s/cxx-%.8s", view, digest(STRINGS(real.compiler, real.launcher)));
    *driver = path_join(folder, path_name(real.compiler));
    bool placed =
        is_program(*driver) ||
        (link_write(path_join(folder, COMPILER_LINK), real.compiler) &&
         (!real.launcher || link_write(path_join(folder, LAUNCHER_LINK), real.launcher)) &&
         file_copy(path_join(view, "bin/nvcc"), *driver, 0777));
    return placed ? NULL : state_problem("the C++ driver");
}

RealCompiler cxx_driver_real_compiler(const char *program)
{
    const char *compiler = compiler_behind(program);
    return (RealCompiler){
        compiler, compiler ? path_link(path_join(path_parent(program), LAUNCHER_LINK)) : NULL};
}
