#include "shim/pytorch/pytorch.h"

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
    EACH (line, split(text, "\r\n")) {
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
    return FIRST(folder, folders, torch_at(path_join(*folder, "torch"), role, found_by));
}

Torch *torch_of_python(const char *program, TorchRole role)
{
    return first_in(python_package_folders(program), role, CONCAT("installed for ", program));
}

Torches torches_of_python(const char *program)
{
    Torches torches = {0};
    EACH (folder, python_package_folders(program)) {
        Torch *torch = first_in(STRINGS(*folder), TORCH_NEARBY, "later on its import path");
        if (torch)
            PUSH(torches, torch);
    }
    return torches;
}

static Torch *torch_of_headers(const char *folder)
{
    const char *rest = after_marker(folder, "torch/include");
    return rest && (!*rest || *rest == '/')
               ? torch_at(path_parent(slice(folder, (size_t)(rest - folder))), TORCH_INCLUDED,
                          "its headers are in the command")
               : NULL;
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

static Strings environment_pythons(void)
{
    Strings pythons = {0};
    const char *own = path_prefix(invoked_path());
    if (path_exists(path_join(own, "pyvenv.cfg")) || path_exists(path_join(own, "conda-meta")))
        PUSH(pythons, path_join(own, "bin/python"));
    EACH (name, STRINGS("VIRTUAL_ENV", "CONDA_PREFIX"))
        if (variable(*name))
            PUSH(pythons, path_absolute(path_join(variable(*name), "bin/python")));
    const char *program = find_program("python");
    program = program ? program : find_program("python3");
    if (program)
        PUSH(pythons, python_behind(program));
    return pythons;
}

const char *environment_python(void)
{
    return FIRST(python, environment_pythons(), is_program(*python) ? *python : NULL);
}

Torch *torch_of_build(const Command *command)
{
    Torch *torch =
        command ? FIRST(folder, command_include_folders(command), torch_of_headers(*folder)) : NULL;
    TorchRole role = TORCH_BUILDING;
    EACH (process, process_ancestors())
        if (process->is_python && !torch) {
            torch = torch_of_process(process, role);
            role = TORCH_NEARBY;
        }
    return torch ? torch
                 : FIRST(python, environment_pythons(), torch_of_python(*python, TORCH_NEARBY));
}

const char *torch_site(const Torch *torch)
{
    return torch ? path_parent(torch->folder) : NULL;
}

static const char *builder_source(const Torch *torch)
{
    return torch ? file_text(path_join(torch->folder, "utils/cpp_extension.py"), MIB) : NULL;
}

Strings torch_known_archs(const Torch *torch)
{
    const char *list = after_marker(builder_source(torch), "supported_arches = [");
    return split(before_any(list, "]"), " \t\r\n,'\"");
}

bool torch_knows(const Torch *torch, Arch arch)
{
    Strings known = torch_known_archs(torch);
    return !known.count || strings_have(known, arch_dotted((Arch){arch.number, arch.suffix}));
}

Strings torch_own_flags(const Torch *torch)
{
    const char *header = file_text(path_join(torch->folder, "include/ATen/cuda/CUDAConfig.h"), MIB);
    return split(before_any(after_marker(header, "#define NVCC_FLAGS_EXTRA \""), "\""), "; ");
}

bool torch_wraps_compilers(const Torch *torch)
{
    return after_marker(builder_source(torch), "TORCH_NO_COMPILER_WRAPPER") &&
           !variable("TORCH_NO_COMPILER_WRAPPER");
}

int torch_standard(const Torch *torch)
{
    int standard = number_after(builder_source(torch), "'-std=c++");
    return MAX(standard, 0);
}

/* From a row such as `'12.6': ((6, 0, 0), (14, 0)),`. */
int torch_first_refused(const Torch *torch, const char *family, Version cuda)
{
    const char *table = after_marker(builder_source(torch), CONCAT("\nCUDA_", family, "_VERSIONS"));
    const char *off = variable("TORCH_DONT_CHECK_COMPILER_ABI");
    if (!table || (off && matches_any(off, "ON 1 YES TRUE Y")))
        return 0;
    const char *row = after_marker(before_any(table, "}"), CONCAT("'", version_text(cuda), "': ("));
    return MAX(number_after(row, ", ("), 0);
}

const char *torch_named_archs(const Torch *torch, const char *name)
{
    return before_any(after_marker(builder_source(torch), CONCAT("('", name, "', '")), "'");
}

bool torch_compiles_with_cc(const Torch *torch)
{
    /* Debian's setuptools is not in the directory that pip installs PyTorch to. */
    const char *python = environment_python();
    Strings sites = STRINGS(torch_site(torch));
    if (python)
        strings_extend(&sites, python_package_folders(python));
    EACH (site, sites) {
        const char *distutils = path_join(*site, "setuptools/_distutils");
        const char *source = file_text(path_join(distutils, "sysconfig.py"), MIB);
        /* New releases have moved that name into compilers/. */
        if (source)
            return !strstr(source, "compiler_so_cxx") &&
                   !is_folder(path_join(distutils, "compilers"));
    }
    return false;
}

bool torch_has_headers(const Torch *torch)
{
    return is_folder(path_join(torch->folder, "include/c10"));
}
