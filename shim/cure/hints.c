#include "shim/cure/hints.h"

#define ARCH_LIST_FIX                                                                              \
    "export TORCH_CUDA_ARCH_LIST='8.0;8.6;9.0+PTX', with straight quotes and your GPUs' compute "  \
    "capabilities; or unset it and use nvcc-shim run -- COMMAND"
#define REBUILD_NATIVE                                                                             \
    "NVCC_SHIM_ARCH=native nvcc-shim run -- pip install --no-build-isolation --no-cache-dir "      \
    "--force-reinstall --no-deps PACKAGE"
#define LACKS_LIBRARY_HEADERS "the toolkit lacks its library headers", "nvcc-shim fetch"
#define NEEDS_CSTDINT                                                                              \
    "the source relies on <cstdint>, which gcc 13 and later no longer include by the way",         \
        "echo 'add = -include cstdint' >> .nvccrc"
#define OUT_OF_MEMORY                                                                              \
    "the compiler ran out of memory; MAX_JOBS jobs run at once, and each of their nvcc threads "   \
    "can take 3 to 5 GB",                                                                          \
        "export MAX_JOBS=2 NVCC_SHIM_THREADS=1"
#define EXTENSION_SKIPPED                                                                          \
    "no toolkit was found at build time, so the package skipped its extension",                    \
        "nvcc-shim run -- pip install --no-build-isolation --no-cache-dir --force-reinstall "      \
        "--no-deps PACKAGE"
#define HALF_MACROS                                                                                \
    "PyTorch's -D__CUDA_NO_HALF_* macros hide an operator or conversion that the source uses",     \
        "nvcc-shim run -- COMMAND, with half_macros left at auto"
#define WRONG_TOOLKIT                                                                              \
    "the build used another CUDA toolkit than PyTorch's", "nvcc-shim run -- COMMAND"

static const Hint hints[] = {
    {"mismatches the version that was used to compile", NULL, WRONG_TOOLKIT},
    {"version of Cuda that does not match the version used to compile", NULL, WRONG_TOOLKIT},
    {"does not match the version torch was compiled with", NULL, WRONG_TOOLKIT},
    {"FindCUDA says CUDA version is", NULL, WRONG_TOOLKIT},
    {"CUDA_HOME environment variable is not set", NULL, "PyTorch found no toolkit",
     "nvcc-shim fetch && nvcc-shim run -- COMMAND"},
    {"Unsupported gpu architecture", NULL, "the toolkit lacks a target that the build asks for",
     "nvcc-shim run -- COMMAND, with gencode left at repair"},
    {"unsupported GNU version", NULL, "gcc is too new for the toolkit",
     "nvcc-shim fetch --compiler && nvcc-shim run -- COMMAND"},
    {"is greater than the maximum required version by CUDA", NULL, "gcc is too new for the toolkit",
     "nvcc-shim fetch --compiler && nvcc-shim run -- COMMAND"},
    {"cannot execute", "cc1plus", "that gcc has no C++ front end",
     "install the g++ of the same version, or nvcc-shim fetch --compiler"},
    {"parameter packs not expanded", "std_function.h", "CUDA 11.4 and 11.5 are broken with gcc 11",
     "install g++-10, which the shim then uses"},
    {"expected template-name before", "pybind11",
     "CUDA 12.0 and 12.1 are broken with gcc 12 and pybind11 before 2.11",
     "install g++-11, then export NVCC_SHIM_HOST_COMPILER=g++-11"},
    {"exception specification is incompatible", "cospi",
     "glibc 2.41 and later declare cospi and sinpi in a way that CUDA 12 (12.8 and 12.9 too) and "
     "older reject",
     "nvcc-shim fetch --compiler, whose gcc brings older glibc headers; or use CUDA 13"},
    {"cusparse.h: No such file", NULL, LACKS_LIBRARY_HEADERS},
    {"cublas_v2.h: No such file", NULL, LACKS_LIBRARY_HEADERS},
    {"cusolverDn.h: No such file", NULL, LACKS_LIBRARY_HEADERS},
    {"curand_kernel.h: No such file", NULL, LACKS_LIBRARY_HEADERS},
    {"cuda_profiler_api.h: No such file", NULL, LACKS_LIBRARY_HEADERS},
    {"nv/target: No such file", NULL, LACKS_LIBRARY_HEADERS},
    {"cuda_runtime_api.h: No such file", NULL, "g++ was not given a toolkit's headers",
     "nvcc-shim run -- COMMAND"},
    {"cannot find -lcuda:", NULL, "there is no driver here, and the linker was not shown the stub",
     "nvcc-shim run -- COMMAND"},
    {"Unknown CUDA arch", NULL,
     "TORCH_CUDA_ARCH_LIST takes GPU compute capabilities that this PyTorch knows, with semicolons "
     "between them: no CUDA version, comma or curly quote",
     ARCH_LIST_FIX},
    {"IndexError: list index out of range", "_get_cuda_arch_flags",
     "there is no GPU here, and TORCH_CUDA_ARCH_LIST is not set", ARCH_LIST_FIX},
    {"uint32_t\" is undefined", NULL, NEEDS_CSTDINT},
    {"uint64_t\" is undefined", NULL, NEEDS_CSTDINT},
    {"uint8_t\" is undefined", NULL, NEEDS_CSTDINT},
    {"identifier uint32_t is undefined", NULL, NEEDS_CSTDINT},
    {"has no member \"uint32_t\"", NULL, NEEDS_CSTDINT},
    {"Killed", NULL, OUT_OF_MEMORY},
    {"died due to signal 9", NULL, OUT_OF_MEMORY},
    {"no instance of overloaded function \"atomicAdd\"", "__half",
     "atomicAdd on half precision needs a target of 7.0 or later",
     "echo 'min_arch = 7.0' >> .nvccrc"},
    {"no suitable conversion function from", "__half", HALF_MACROS},
    {"matches these operands", "__half", HALF_MACROS},
    {"provided PTX was compiled with an unsupported toolchain", NULL,
     "the toolkit is newer than the driver, which cannot read its PTX; machine code for this GPU "
     "runs all the same",
     REBUILD_NATIVE},
    {NO_KERNEL_IMAGE, NULL, "the build holds no code that this GPU can run", REBUILD_NATIVE},
    {"driver version is insufficient for CUDA runtime", NULL, "the driver is too old for this CUDA",
     "install a newer NVIDIA driver, or a PyTorch built for an older CUDA"},
    {"cannot import name '_C'", NULL, EXTENSION_SKIPPED},
    {"name '_C' is not defined", NULL, EXTENSION_SKIPPED},
    {"No module named", "_C'", EXTENSION_SKIPPED},
    {"No module named 'torch'", "build", "pip's isolated build cannot see the installed PyTorch",
     "pip install --no-build-isolation PACKAGE"},
    {"undefined symbol: _ZN3c10", NULL, "the extension was built against another PyTorch",
     "pip install --no-build-isolation --no-cache-dir --force-reinstall --no-deps PACKAGE"},
};

Hints hints_for(const char *output)
{
    Hints found = {0};
    Strings causes = {0};
    for (const Hint *hint = hints; hint < hints + LENGTH(hints); hint++)
        if (strstr(output, hint->sign) &&
            (!hint->second_sign || strstr(output, hint->second_sign)) &&
            !strings_have(causes, hint->cause)) {
            PUSH(found, hint);
            PUSH(causes, hint->cause);
        }
    return found;
}

bool is_source_error(const char *output)
{
    static const char *const final_signs[] = {"nvcc fatal",  "ptxas fatal",        "ptxas error",
                                              "fatal error", "catastrophic error", "due to signal"};
    for (size_t i = 0; i < LENGTH(final_signs); i++)
        if (strstr(output, final_signs[i]))
            return false;
    return strstr(output, ": error") || strstr(output, "detected in the compilation of");
}
