#include "shim/toolkit/toolkits.h"

#if defined(__aarch64__)
#define MULTIARCH "aarch64-linux-gnu"
#define TARGET_FOLDER "targets/sbsa-linux"
#define JETSON_FOLDER "targets/aarch64-linux"
#else
#define MULTIARCH "x86_64-linux-gnu"
#define TARGET_FOLDER "targets/x86_64-linux"
#endif

static const Layout layouts[] = {
    /* Debian and Ubuntu */
    {"include", "lib/" MULTIARCH, "lib/nvidia-cuda-toolkit", .in_system_folders = true},
    /* NVIDIA's installers, conda-forge, Arch, the HPC SDK, module systems */
    {TARGET_FOLDER "/include", TARGET_FOLDER "/lib", "nvvm"},
#ifdef JETSON_FOLDER
    /* JetPack, and conda-forge's builds for Jetson */
    {JETSON_FOLDER "/include", JETSON_FOLDER "/lib", "nvvm"},
#endif
    /* PyPI's wheels, NVIDIA's archives and conda channel, releases before 10.1 */
    {"include", "lib64 lib", "nvvm"},
};

/* Libraries that are installed beside a toolkit without being part of its release. */
#define COMPANIONS                                                                                 \
    "cub cuda nv thrust cccl cudnn* nccl* cutensor* cusparseLt* libcudnn* libnccl* libcutensor* "  \
    "libcusparseLt*"

static const char cuda_headers[] = COMPANIONS
    " builtin_types.h channel_descriptor.h common_functions.h cooperative_groups* crt cuComplex.h "
    "cublas* cuda* cufft* cufile* cupti* curand* cusolver* cusparse* device_* driver_*s.h "
    "fatbinary* generated_cuda* host_config.h host_defines.h library_types.h math_constants.h "
    "math_functions.h mma.h npp* nvJitLink* nvPTX* nvToolsExt* nv_decode.h nvblas* nvfatbin* "
    "nvfunctional nvjpeg* nvml* nvperf* nvrtc* nvtx* nvvm* sm_[0-9]* surface_* texture_* "
    "vector_*s.h*";

static const char cuda_libraries[] = COMPANIONS
    " stubs libcublas* libcudadevrt* libcudart* libcufft* libcufil* libculibos* libcupti* "
    "libcurand* libcusolver* libcusparse* libnpp* libnvJitLink* libnvToolsExt* libnvblas* "
    "libnvfatbin* libnvjpeg* libnvptxcompiler* libnvrtc* libnvtx* libnvvm*";

static const char cuda_tools[] =
    "__nvcc_device_query bin2c compute-sanitizer crt cu++filt cuda-gdb cudafe++ cuobjdump "
    "fatbinary nvdisasm nvlink nvprune ptxas tileiras";

void layout_detect(Toolkit *toolkit)
{
    EACH (layout, ROWS(layouts)) {
        bool is_debian = layout->in_system_folders;
        if (is_debian && !ends_with(toolkit->nvcc, DEBIAN_NVCC))
            continue;
        toolkit->layout = layout;
        toolkit->root = path_prefix(is_debian ? path_prefix(toolkit->nvcc) : toolkit->nvcc);
        toolkit->include = path_join(toolkit->root, layout->include);
        if (is_debian || path_exists(path_join(toolkit->include, RUNTIME_HEADER)))
            return;
    }
}

const char *layout_cicc(const Toolkit *toolkit)
{
    return CONCAT(path_join(toolkit->root, toolkit->layout->nvvm), "/bin/cicc");
}

const char *layout_target_folder(const Toolkit *toolkit)
{
    const char *include = toolkit->layout->include;
    return after_prefix(include, "targets/") ? path_parent(include) : TARGET_FOLDER;
}

bool layout_needs_view(const Toolkit *toolkit)
{
    if (!toolkit->layout->in_system_folders)
        return ends_with(path_parent(toolkit->root), "-packages/nvidia");
    const char *own = path_join(toolkit->root, "bin/ptxas"), *first = find_program("ptxas");
    return path_exists(own) && !(first && same_file(first, own));
}

static void add_entries(Strings *paths, const char *folder, const char *patterns)
{
    EACH (name, folder_names(folder))
        if (matches_any(*name, patterns))
            PUSH(*paths, path_join(folder, *name));
}

bool layout_is_shared(const char *root)
{
    return ends_with(root, "/usr") || same(root, "/usr/local") ||
           path_exists(path_join(root, "conda-meta"));
}

/* The HPC SDK keeps cuBLAS and its kin in REL/math_libs/X.Y, beside REL/cuda/X.Y. */
static const char *math_folder(const Toolkit *toolkit, const char *name)
{
    return path_from(toolkit->root,
                     CONCAT("../../math_libs/", path_name(toolkit->root), "/", name));
}

static Strings own_entries(const Toolkit *toolkit, const char *folders, const char *cuda_names,
                           const char *plain_folder, const char *standard_folder)
{
    Strings paths = {0};
    bool filtered = (toolkit->layout->in_system_folders || layout_is_shared(toolkit->root)) &&
                    !after_prefix(folders, "targets/");
    EACH (name, split(folders, " "))
        add_entries(&paths, path_join(toolkit->root, *name), filtered ? cuda_names : "*");
    add_entries(&paths, math_folder(toolkit, standard_folder), "*");
    add_entries(&paths, path_join(toolkit->root, plain_folder), COMPANIONS);
    return paths;
}

Strings layout_headers(const Toolkit *toolkit)
{
    return own_entries(toolkit, toolkit->layout->include, cuda_headers, "include", "include");
}

Strings layout_libraries(const Toolkit *toolkit)
{
    return own_entries(toolkit, toolkit->layout->libraries, cuda_libraries, "lib", "lib64");
}

Strings layout_tools(const Toolkit *toolkit)
{
    Strings paths = {0};
    add_entries(&paths, path_parent(toolkit->nvcc), cuda_tools);
    add_entries(&paths, path_join(toolkit->root, "bin"), cuda_tools);
    return paths;
}

static Strings own_libraries(const Toolkit *toolkit, const char *pattern)
{
    Strings paths = {0};
    EACH (folder, split(toolkit->layout->libraries, " "))
        strings_extend(&paths, path_expand(path_join(toolkit->root, *folder), pattern));
    return paths;
}

static bool has_own_runtime(const Toolkit *toolkit, const char *soname)
{
    /* The plain name sorts first, and it is the one that the linker takes. */
    Strings runtimes = own_libraries(toolkit, "libcudart.so*");
    const char *real = runtimes.at ? path_real(runtimes.at[0]) : NULL;
    return real && (after_prefix(path_name(real), soname) || ends_with(real, ".so"));
}

static bool has_header(const Toolkit *toolkit, const char *name)
{
    return path_exists(path_join(toolkit->include, name)) ||
           path_exists(path_join(math_folder(toolkit, "include"), name));
}

int layout_completeness(const Toolkit *toolkit)
{
    bool has_stub = own_libraries(toolkit, "stubs/libcuda.so").count;
    return 4 * !layout_missing_part(toolkit) + has_stub + has_header(toolkit, "curand.h") +
           has_header(toolkit, "cuda_profiler_api.h");
}

const char *layout_missing_header(const Toolkit *toolkit)
{
    return FIRST(header, split(PYTORCH_NEEDS, " "), has_header(toolkit, *header) ? NULL : *header);
}

const char *layout_missing_part(const Toolkit *toolkit)
{
    const char *header = layout_missing_header(toolkit);
    const char *soname = format("libcudart.so.%d", toolkit->version.major);
    return header ? header : has_own_runtime(toolkit, soname) ? NULL : soname;
}
