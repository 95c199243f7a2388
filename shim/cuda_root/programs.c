#include "shim/cuda_root/cuda_root.h"

#include "shim/host/host.h"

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
    return !FIND(name, folder_names(from),
                 !copy_tree(path_join(from, *name), path_join(to, *name)));
}

const char *programs_home(void)
{
    const char *own = own_program("nvcc");
    const char *command = own ? path_real(path_join(path_parent(own), "nvcc-shim")) : NULL;
    if (command && program_kind(path_join(path_parent(command), "nvcc")) == PROGRAM_SHIM)
        return path_parent(command);
    return own ? path_parent(own) : NULL;
}

bool programs_are_current(const char *view)
{
    return is_current(path_join(view, "bin/nvcc"), path_join(programs_home(), "nvcc"));
}

/* Copies, since resolving a link would leave the view. bin/nvcc comes last, and marks the end. */
Problem *programs_place(const char *view)
{
    const char *home = programs_home(), *shim = path_join(home, "nvcc");
    const char *cures = path_from(home, "../cures"), *copy = path_join(view, "bin/nvcc");
    if (programs_are_current(view))
        return NULL;
    bool placed = (!is_folder(cures) || copy_tree(cures, path_join(view, "cures"))) &&
                  link_write(path_join(view, "bin/nvcc-shim"), path_join(home, "nvcc-shim"));
    Strings programs = path_expand(view, "cxx-*/*");
    PUSH(programs, copy);
    EACH (program, programs)
        placed = placed && file_copy(shim, *program, 0777);
    return is_program(copy) ? NULL : state_problem(view);
}

void programs_refresh(const char *view)
{
    /* A wheel has the command twice: beside its nvcc, and in the environment's bin. */
    const char *owner = path_real(path_join(view, "bin/nvcc-shim")), *home = programs_home();
    if (!owner || same(path_parent(owner), home) ||
        (matches_any(home, "*-packages/nvcc_shim/bin") &&
         same(owner, path_from(home, "../../../../../bin/nvcc-shim"))))
        programs_place(view);
}

Problem *cxx_driver_place(const char *view, RealCompiler real, const char *name,
                          const char **driver)
{
    const char *folder = format("%s/cxx-%.8s", view, digest(STRINGS(real.compiler, real.launcher)));
    *driver = path_join(folder, name);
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
