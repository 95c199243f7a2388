#include "shim/pytorch/torch.h"

#include "shim/base/file.h"
#include "shim/base/path.h"
#include "shim/base/self.h"
#include "shim/pytorch/python.h"

/* The string that a line such as `cuda: Optional[str] = '12.6'` assigns; NULL for None. */
static const char *assigned(const char *line, const char *name)
{
    const char *rest = after_prefix(line, name);
    const char *value = rest && *rest && strchr(" :=", *rest) ? after_marker(rest, "=") : NULL;
    if (!value)
        return NULL;
    value += strspn(value, " \t");
    return *value == '"' || *value == '\'' ? slice(value + 1, strcspn(value + 1, "\"'")) : NULL;
}

Torch torch_parse(const char *text)
{
    Torch torch = {.version = "of unknown version"};
    Strings lines = split(text, "\r\n");
    EACH (line, lines) {
        const char *version = assigned(*line, "__version__"), *cuda = assigned(*line, "cuda");
        if (version)
            torch.version = version;
        if (cuda)
            torch.cuda = version_at(cuda);
        torch.is_rocm |= assigned(*line, "hip") != NULL;
    }
    return torch;
}

Torch *torch_at(const char *folder, TorchRole role, const char *found_by)
{
    const char *text = file_head(path_join(folder, "version.py"), 4 * (size_t)KIB).text;
    if (!text)
        return NULL;
    Torch *torch = NEW(Torch);
    *torch = torch_parse(text);
    torch->folder = path_absolute(folder);
    torch->role = role;
    torch->found_by = found_by;
    return torch;
}

static Torch *first_in(Strings folders, TorchRole role, const char *found_by)
{
    Torch *torch = NULL;
    EACH (folder, folders)
        torch = torch ? torch : torch_at(path_join(*folder, "torch"), role, found_by);
    return torch;
}

Torch *torch_of_python(const char *program, TorchRole role)
{
    return first_in(python_package_folders(program), role, CONCAT("installed for ", program));
}

Torches torches_of_python(const char *program)
{
    Torches torches = {0};
    Strings folders = python_package_folders(program);
    EACH (folder, folders) {
        Torch *torch = first_in(STRINGS(*folder), TORCH_NEARBY, "later on its import path");
        if (torch)
            PUSH(torches, torch);
    }
    return torches;
}

static Torch *torch_of_headers(const Command *command)
{
    Strings folders = command_include_folders(command);
    EACH (folder, folders) {
        const char *rest = after_marker(*folder, "torch/include");
        Torch *torch = rest && (!*rest || *rest == '/')
                           ? torch_at(slice(*folder, (size_t)(rest - *folder) - strlen("/include")),
                                      TORCH_INCLUDED, "its headers are in the command")
                           : NULL;
        if (torch)
            return torch;
    }
    return NULL;
}

static Torch *torch_of_process(const Process *python, TorchRole role)
{
    const char *found_by = format("used by Python, process %d", python->pid);
    const char *library = process_mapped_file(python, "/torch/lib/libtorch_python.so");
    Torch *torch = library ? torch_at(path_prefix(library), role, found_by) : NULL;
    if (torch && role == TORCH_BUILDING)
        torch->role = TORCH_LOADED;
    if (torch)
        return torch;
    Strings overlay = python_pip_overlay();
    if ((torch = first_in(overlay, role, "in pip's isolated build environment")))
        return torch;
    /* An isolated build cannot import what is installed outside it. */
    return first_in(python_process_package_folders(python), overlay.count ? TORCH_NEARBY : role,
                    found_by);
}

Torch *torch_of_build(const Command *command)
{
    Torch *torch = command ? torch_of_headers(command) : NULL;
    TorchRole role = TORCH_BUILDING;
    Processes ancestors = torch ? (Processes){0} : process_ancestors();
    EACH (process, ancestors)
        if (process->is_python && !torch) {
            torch = torch_of_process(process, role);
            role = TORCH_NEARBY;
        }
    return torch ? torch : torch_of_environment();
}

static Strings environment_pythons(void)
{
    Strings pythons = {0};
    const char *own = path_prefix(invoked_path());
    if (path_exists(path_join(own, "pyvenv.cfg")) || path_exists(path_join(own, "conda-meta")))
        PUSH(pythons, path_join(own, "bin/python"));
    static const char *const names[] = {"VIRTUAL_ENV", "CONDA_PREFIX"};
    for (size_t i = 0; i < LENGTH(names); i++)
        if (variable(names[i]))
            PUSH(pythons, path_absolute(path_join(variable(names[i]), "bin/python")));
    const char *program = find_program("python");
    program = program ? program : find_program("python3");
    if (program)
        PUSH(pythons, python_behind(program));
    return pythons;
}

const char *environment_python(void)
{
    Strings pythons = environment_pythons();
    EACH (python, pythons)
        if (is_program(*python))
            return *python;
    return NULL;
}

Torch *torch_of_environment(void)
{
    Torch *torch = NULL;
    Strings pythons = environment_pythons();
    EACH (python, pythons)
        torch = torch ? torch : torch_of_python(*python, TORCH_NEARBY);
    return torch;
}

const char *torch_site(const Torch *torch)
{
    return torch ? path_parent(torch->folder) : NULL;
}

static const char *builder_source(const Torch *torch)
{
    return file_text(path_join(torch->folder, "utils/cpp_extension.py"), MIB);
}

Strings torch_known_archs(const Torch *torch)
{
    const char *list = after_marker(builder_source(torch), "supported_arches = [");
    return list ? split(slice(list, strcspn(list, "]")), " \t\r\n,'\"") : (Strings){0};
}

Strings torch_own_flags(const Torch *torch)
{
    const char *header = file_text(path_join(torch->folder, "include/ATen/cuda/CUDAConfig.h"), MIB);
    const char *flags = after_marker(header, "#define NVCC_FLAGS_EXTRA \"");
    return split(flags ? slice(flags, strcspn(flags, "\"")) : NULL, "; ");
}

bool torch_wraps_compilers(const Torch *torch)
{
    return after_marker(builder_source(torch), "TORCH_NO_COMPILER_WRAPPER") &&
           !variable("TORCH_NO_COMPILER_WRAPPER");
}

int torch_standard(const Torch *torch)
{
    const char *number = after_marker(builder_source(torch), "'-std=c++");
    return number ? take_number(&number) : 0;
}

/* From a row such as `'12.6': ((6, 0, 0), (14, 0)),`. */
int torch_first_refused_gcc(const Torch *torch, Version cuda)
{
    const char *table = after_marker(builder_source(torch), "\nCUDA_GCC_VERSIONS");
    const char *off = variable("TORCH_DONT_CHECK_COMPILER_ABI");
    if (!table || (off && matches_any(off, "ON 1 YES TRUE Y")))
        return 0;
    const char *row =
        after_marker(slice(table, strcspn(table, "}")), CONCAT("'", version_text(cuda), "': ("));
    const char *number = after_marker(row, ", (");
    return number ? take_number(&number) : 0;
}

const char *torch_named_archs(const Torch *torch, const char *name)
{
    const char *list = after_marker(builder_source(torch), CONCAT("('", name, "', '"));
    return list ? slice(list, strcspn(list, "'")) : NULL;
}

bool torch_compiles_with_cc(const Torch *torch)
{
    const char *source =
        file_text(path_join(torch_site(torch), "setuptools/_distutils/sysconfig.py"), MIB);
    return source && !strstr(source, "compiler_so_cxx");
}
