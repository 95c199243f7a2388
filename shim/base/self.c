#include "shim/base/self.h"

#include "shim/base/file.h"
#include "shim/base/path.h"
#include "shim/base/quote.h"

#include <elf.h>
#include <sys/auxv.h>

/* Linkers put notes in a program's first page, so one read tells any copy of any release. */
__attribute__((section(".note.nvcc-shim"), used, aligned(4))) static const struct {
    Elf64_Nhdr header;
    char name[16];
} mark = {{sizeof mark.name, 0, 1}, "nvcc-shim:self."};

const char *invoked_path(void)
{
    const char *path = (const char *)getauxval(AT_EXECFN); // NOLINT(performance-no-int-to-ptr)
    return path_absolute(path ? path : "/proc/self/exe");
}

const char *own_program(const char *name)
{
    const char *self = path_real(invoked_path());
    if (!self)
        return NULL;
    /* The C++ driver stands in a directory next to its view's bin. */
    Strings near =
        STRINGS(path_join(path_parent(self), name), CONCAT(path_prefix(self), "/bin/", name));
    EACH (program, near)
        if (program_kind(*program) == PROGRAM_SHIM)
            return path_real(*program);
    /* The wheel keeps its nvcc out of the environment's bin. */
    Strings packaged =
        path_expand(path_prefix(self), CONCAT("lib*/python3*/*-packages/nvcc_shim/bin/", name));
    return packaged.at ? packaged.at[0] : NULL;
}

const char *own_command(void)
{
    /* A view is on PATH only for as long as its build. */
    if (find_program_in(FILTER(folder, path_folders(), !strstr(*folder, "/views/cuda-")),
                        "nvcc-shim"))
        return "nvcc-shim";
    const char *program = own_program("nvcc-shim");
    return program ? shell_word(program) : "nvcc-shim";
}

const char *with_own_command(const char *code)
{
    const char *own = CONCAT(own_command(), " ");
    code = replace_all(code, "&& nvcc-shim ", CONCAT("&& ", own));
    code = replace_all(code, "$(nvcc-shim ", CONCAT("$(", own));
    const char *rest = after_prefix(code, "nvcc-shim ");
    return rest ? CONCAT(own, rest) : code;
}

const char *own_cures(void)
{
    const char *nvcc = own_program("nvcc");
    const char *folder = nvcc ? path_join(path_prefix(nvcc), "cures") : NULL;
    return folder && is_folder(folder) ? folder : NULL;
}

ProgramKind program_kind(const char *path)
{
    File head = file_head(path, 4 * (size_t)KIB);
    if (!head.text || !after_prefix(head.text, ELFMAG))
        return PROGRAM_SCRIPT;
    return memmem(head.text, head.size, mark.name, sizeof mark.name) ? PROGRAM_SHIM
                                                                     : PROGRAM_BINARY;
}

bool is_compiler_cache(const char *path)
{
    const char *target = path_link(path);
    const char *name = path_name(target ? target : path);
    return same(name, "ccache") || same(name, "sccache");
}

const char *find_past_caches(const char *name)
{
    return find_program_in(
        FILTER(folder, path_folders(), !is_compiler_cache(path_join(*folder, name))), name);
}
