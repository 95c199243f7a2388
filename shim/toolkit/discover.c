#include "shim/toolkit/toolkits.h"

enum { DEEPEST_WRAPPER = 4 };

typedef struct {
    const char *variable; /* the pattern starts from its value; NULL starts from / */
    const char *pattern;
} Place;

/* The usual places, after PATH and the build's Python environment. Earlier rows win a tie. */
static const Place places[] = {
    {"CUDA_HOME", ""},
    {"CUDA_PATH", ""},
    {"CUDA_ROOT", ""},
    {"CUDACXX", ""},
    {"CUDAToolkit_ROOT", ""},
    {"CUDA_TOOLKIT_ROOT_DIR", ""},
    {"EBROOTCUDA", ""},
    {"CONDA_PREFIX", ""},
    {"VIRTUAL_ENV", "lib/python3*/site-packages/nvidia/cu[0-9]*"},
    {"CONDA_PREFIX", "lib/python3*/site-packages/nvidia/cu[0-9]*"},
    {NULL, "usr/local/cuda*"},
    {NULL, "opt/cuda*"},
    {NULL, "opt/cuda/[0-9]*"},
    {NULL, "opt/nvidia/cuda*"},
    {NULL, "usr/lib/nvidia-cuda-toolkit"},
    {"NVHPC_ROOT", "cuda/[0-9]*"},
    {NULL, "opt/nvidia/hpc_sdk/Linux_*/*/cuda/[0-9]*"},
    /* Module systems keep a package's releases side by side. */
    {"EBROOTCUDA", "../[0-9]*"},
    {"CUDA_HOME", "../[0-9]*.[0-9]*"},
    {"EASYBUILD_PREFIX", "software/CUDA/*"},
    {"SPACK_ROOT", "opt/spack/*/cuda-*"},
    {"SPACK_ROOT", "opt/spack/*/*/cuda-*"},
    {"HOME", "cuda-[0-9]*"},
    {"HOME", ".local/cuda*"},
    {"HOME", ".conda/envs/*"},
    {"HOME", "miniconda3/envs/*"},
    {"HOME", "miniforge3/envs/*"},
    {"HOME", "micromamba/envs/*"},
    {"HOME", "anaconda3/envs/*"},
};

/* The nvcc that a wrapper script names in full, as in `exec /opt/cuda/bin/nvcc "$@"`. */
static const char *wrapped_nvcc(const char *script)
{
    const char *only = NULL, *debian = path_join(path_prefix(script), DEBIAN_NVCC);
    EACH (line, split(file_head(script, 4 * (size_t)KIB).text, "\n")) {
        if (*trim(*line) == '#')
            continue;
        Strings words = split(*line, " \t\"'");
        strings_extend(&words, split(*line, "\"'"));
        EACH (word, words) {
            if (**word != '/' || !ends_with(*word, "/nvcc") || !is_program(*word) ||
                same_file(*word, script))
                continue;
            if (only && !same(only, *word))
                return NULL;
            only = *word;
        }
    }
    /* Debian's script names /usr even when its package was unpacked elsewhere. */
    return is_program(debian) ? debian : only;
}

/* Follows links and wrapper scripts. NULL when they lead to the shim or to a compiler cache. */
static const char *real_nvcc(const char *program)
{
    for (int depth = 0; depth < DEEPEST_WRAPPER; depth++) {
        ProgramKind kind = is_program(program) ? program_kind(program) : PROGRAM_SHIM;
        const char *real = kind == PROGRAM_SHIM ? NULL : path_real(program);
        if (!real || is_compiler_cache(real) ||
            after_marker(variable(VISITED_VARIABLE), digest(STRINGS(real))))
            return NULL;
        bool may_wrap = kind == PROGRAM_SCRIPT && !path_exists(CONCAT(real, ".profile"));
        program = may_wrap ? wrapped_nvcc(real) : NULL;
        if (!program)
            return real;
    }
    return NULL;
}

const char *discover_nvcc_at(const char *path)
{
    const char *program = is_folder(path) ? path_join(path, "bin/nvcc") : path;
    const char *behind_view = path_link(path_join(path_prefix(program), VIEW_LINK));
    return real_nvcc(behind_view ? behind_view : program);
}

PathEntries discover_on_path(size_t most)
{
    PathEntries entries = {0};
    EACH (folder, path_folders()) {
        const char *program = path_join(*folder, "nvcc");
        const char *nvcc = entries.count < most ? real_nvcc(program) : NULL;
        if (nvcc)
            PUSH(entries, {path_real(program), nvcc});
    }
    return entries;
}

static void add_usual_places(Strings *paths, const char *site_packages)
{
    EACH (entry, discover_on_path(SIZE_MAX))
        PUSH(*paths, entry->nvcc);
    if (site_packages) {
        strings_extend(paths, path_expand(site_packages, "nvidia/cu[0-9]*"));
        PUSH(*paths, path_from(site_packages, "../../.."));
    }
    EACH (place, ROWS(places)) {
        const char *start = place->variable ? variable(place->variable) : "/";
        if (start && *start == '/')
            strings_extend(paths, path_expand(start, place->pattern));
    }
}

static void add_folder(Strings *paths, const char *folder)
{
    PUSH(*paths, folder);
    if (!path_exists(path_join(folder, "bin/nvcc")))
        strings_extend(paths, path_expand(folder, "*/bin/nvcc"));
}

Toolkits discover_toolkits(Strings search, const char *site_packages)
{
    Strings paths = {0};
    EACH (folder, search) {
        if (same(*folder, "default"))
            add_usual_places(&paths, site_packages);
        else
            add_folder(&paths, *folder);
    }
    const char *fetched = state_path(FETCHED_FOLDER);
    if (fetched)
        add_folder(&paths, fetched);

    Toolkits toolkits = {0};
    EACH (path, paths) {
        const char *nvcc = discover_nvcc_at(*path);
        if (nvcc && !FIND(seen, toolkits, same((*seen)->nvcc, nvcc)))
            PUSH(toolkits, toolkit_inspect(nvcc));
    }
    return toolkits;
}
