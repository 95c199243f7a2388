#include "shim/fetch/fetching.h"

/* Of a manifest's components only the first must exist; the others are other releases' names. */
// clang-format off
static const Part table[] = {
    {"the compiler", PART_CORE, true, NULL,
     {"cuda-nvcc-impl", "nvcc crt nvvm", "cuda_nvcc cuda_crt libnvvm"}},
    {"the runtime", PART_CORE, true, NULL, {"cuda-cudart-dev", "cudart", "cuda_cudart"}},
    {"CCCL", PART_CORE, false, NULL, {"cuda-cccl", "cccl", "cuda_cccl cccl cuda_thrust"}},

    {"the driver's stub", PART_SMALL, false, "../lib/stubs/libcuda.so", {"cuda-driver-dev"}},
    {"cuda_profiler_api.h", PART_SMALL, false, "cuda_profiler_api.h",
     {"cuda-profiler-api", "profiler", "cuda_profiler_api cuda_nvprof"}},
    {"NVML", PART_SMALL, false, "nvml.h", {"cuda-nvml-dev", "nvml", "cuda_nvml_dev"}},
    {"cuobjdump", PART_SMALL, false, "bin/cuobjdump",
     {"cuda-cuobjdump", "cuobjdump", "cuda_cuobjdump"}},

    {"cuBLAS", PART_LIBRARY, true, "cublas_v2.h", {"libcublas-dev", "cublas", "libcublas"}},
    {"cuSPARSE", PART_LIBRARY, true, "cusparse.h", {"libcusparse-dev", "cusparse", "libcusparse"}},
    {"cuSOLVER", PART_LIBRARY, true, "cusolverDn.h", {"libcusolver-dev", "cusolver", "libcusolver"}},
    {"cuRAND", PART_LIBRARY, false, "curand_kernel.h", {"libcurand-dev", "curand", "libcurand"}},
    {"cuFFT", PART_LIBRARY, false, "cufft.h", {"libcufft-dev", "cufft", "libcufft"}},
    {"NVRTC", PART_LIBRARY, false, "nvrtc.h", {"cuda-nvrtc-dev", "nvrtc", "cuda_nvrtc"}},
    {"NVTX", PART_LIBRARY, false, "nvtx3", {"cuda-nvtx-dev", "nvtx", "cuda_nvtx"}},

    /* conda brings these by itself. */
    {"the linking libraries", PART_EXTRA, false, NULL,
     {NULL, "nvjitlink nvptxcompiler culibos", "libnvjitlink libnvptxcompiler cuda_culibos"}},
    {"tileiras", PART_EXTRA, false, "bin/tileiras",
     {"cuda-tileiras", "tileiras", "cuda_tileiras"}, {13, 1}},
};
// clang-format on

static Parts bit_of(const Part *part)
{
    return 1U << (part - table);
}

PartList parts_listed(Parts parts)
{
    PartList list = {0};
    EACH (part, ROWS(table))
        if (parts & bit_of(part))
            PUSH(list, *part);
    return list;
}

Parts parts_up_to(PartKind kind)
{
    Parts parts = 0;
    EACH (part, ROWS(table))
        parts |= part->kind <= kind ? bit_of(part) : 0;
    return parts;
}

Parts parts_for_build(const char *site_packages)
{
    Parts parts = parts_up_to(PART_SMALL);
    EACH (part, ROWS(table))
        if (part->kind == PART_LIBRARY &&
            !path_expand(site_packages, CONCAT("nvidia/*/include/", part->file)).count)
            parts |= bit_of(part);
    return parts;
}

bool parts_have_libraries(Parts parts)
{
    return FIND(part, parts_listed(parts), part->kind == PART_LIBRARY && part->required);
}

static bool is_in_release(const Part *part, Version version)
{
    if (version.minor == ANY_MINOR)
        return version.major >= part->since.major;
    return version_compare(version, part->since) >= 0;
}

Strings part_names(const Part *part, SourceId source, Version version)
{
    return split(is_in_release(part, version) ? part->names[source] : NULL, " ");
}

Strings parts_titles(Parts parts)
{
    Strings titles = {0};
    EACH (part, parts_listed(parts))
        PUSH(titles, part->title);
    return titles;
}

Parts parts_titled(Strings titles)
{
    Parts parts = 0;
    EACH (part, ROWS(table))
        parts |= strings_have(titles, part->title) ? bit_of(part) : 0;
    return parts;
}

Parts parts_absent(Parts parts, const Toolkit *toolkit)
{
    EACH (part, ROWS(table))
        if (!part->file || !is_in_release(part, toolkit->version) ||
            path_exists(path_join(toolkit->include, part->file)) ||
            path_exists(path_join(toolkit->root, part->file)))
            parts &= ~bit_of(part);
    return parts;
}
