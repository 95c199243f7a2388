#include "shim/install/install.h"

EMBED(lender_text, "python/nvcc_shim/lender.py");
EMBED(lending_text, "python/nvcc_shim/lending.py");
EMBED(gpus_text, "python/nvcc_shim/gpus.py");
EMBED(setup_options_text, "python/nvcc_shim/setup_options.py");
EMBED(wheel_cache_text, "python/nvcc_shim/wheel_cache.py");
EMBED(in_pip_text, "python/nvcc_shim/in_pip.py");
EMBED(jit_lock_text, "python/nvcc_shim/jit_lock.py");
EMBED(side_by_side_text, "python/nvcc_shim/side_by_side.py");
EMBED(builder_text, "python/nvcc_shim/builder.py");
EMBED(boot_text, "python/nvcc_shim/boot/sitecustomize.py");
EMBED(package_text, "python/nvcc_shim/__init__.py");

/* Each file comes before the one that imports it, since a Python may start meanwhile. */
bool python_package_place(const char *site)
{
    const struct {
        const char *name, *text;
    } files[] = {{"lender.py", lender_text},
                 {"lending.py", lending_text},
                 {"gpus.py", gpus_text},
                 {"setup_options.py", setup_options_text},
                 {"wheel_cache.py", wheel_cache_text},
                 {"in_pip.py", in_pip_text},
                 {"jit_lock.py", jit_lock_text},
                 {"side_by_side.py", side_by_side_text},
                 {"builder.py", builder_text},
                 {"boot/sitecustomize.py", boot_text},
                 {"__init__.py", package_text}};
    return !FIND(file, ROWS(files),
                 !file_ensure(CONCAT(site, "/nvcc_shim/", file->name), file->text, 0666));
}

const char *python_package(void)
{
    const char *self = own_program("nvcc-shim");
    const char *site = self ? state_path(format("cache/python-%.8s", digest(STRINGS(self)))) : NULL;
    if (!site || strchr(site, ':') || !python_package_place(site))
        return NULL;
    const char *programs = path_join(site, "nvcc_shim/bin");
    return same(path_link(programs), path_parent(self)) || link_write(programs, path_parent(self))
               ? path_parent(programs)
               : NULL;
}
