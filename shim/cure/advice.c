/* The rows that have no edit. */
#include "shim/cure/table.h"

#define ARCH_LIST_FIX "export TORCH_CUDA_ARCH_LIST='8.0;8.6;9.0+PTX'"
#define REBUILD                                                                                    \
    "nvcc-shim run -- pip install --no-build-isolation --no-cache-dir --force-reinstall "          \
    "--no-deps PACKAGE"
#define USE_CUDA_12 "use a PyTorch for CUDA 12, such as torch==2.10.0, and " RUN_AND_FETCH

const Cure advice[] = {
    {"wrong-toolkit",
     "The detected CUDA version (13.0) mismatches the version that was used to compile PyTorch",
     "the build used another CUDA toolkit than PyTorch's", RUN_AND_FETCH,
     .line = "mismatches the version that was used to compile|FindCUDA says CUDA version is|"
             "does not match the version torch was compiled with*unable to compile",
     .edit = ADVICE_TO_RUN},
    {"exact-minor",
     "Cuda extensions are being compiled with a version of Cuda that does not match the version "
     "used to compile Pytorch binaries",
     "apex takes only PyTorch's own CUDA release, down to the minor number", RUN_AND_FETCH,
     .line = "version of Cuda that does not match the version used to compile"},
    {"no-toolkit", "CUDA_HOME environment variable is not set", "PyTorch found no toolkit",
     RUN_AND_FETCH, .line = "CUDA_HOME environment variable is not set|CUDA_HOME does not exist"},
    {"bad-cuda-home", "No such file or directory: ':/usr/local/cuda/bin/nvcc'",
     "CUDA_HOME names no toolkit; it takes one directory, with no colon", RUN_AND_FETCH,
     .line = "No such file or directory: '*bin/nvcc'|bin/nvcc: not found|"
             "bin/nvcc: No such file or directory",
     .edit = ADVICE_TO_RUN},
    {"no-runtime-header", "fatal error: cuda_runtime.h: No such file or directory",
     "the compiler was not given a toolkit's headers", RUN_AND_FETCH, .lack = LACKS_HEADER,
     .subjects = "cuda.h cuda_runtime.h cuda_runtime_api.h cuda_fp16.h crt/host_*.h",
     .edit = ADVICE_TO_RUN},
    {"no-library-header", "fatal error: cusparse.h: No such file or directory",
     "the toolkit lacks its library headers", FETCH_AND_RUN, .lack = LACKS_HEADER,
     .subjects = "cusparse*.h cublas*.h cusolver*.h curand*.h cufft*.h nvrtc.h cuda_profiler_api.h "
                 "nv/target"},
    {"no-runtime-library", "ld: cannot find -lcudart",
     "the linker was not shown the toolkit's libraries, or the driver's stub", FETCH_AND_RUN,
     .lack = LACKS_LIBRARY,
     .subjects = "cuda cudart cudart_static cudadevrt cublas* curand cusparse cusolver cufft nvrtc",
     .edit = ADVICE_TO_RUN},
    {"no-python-header", "fatal error: Python.h: No such file or directory",
     "this Python was installed without its headers",
     "install the distribution's python3-dev, or use a Python from uv or conda",
     .lack = LACKS_HEADER, .subjects = "Python.h"},
    {"isolated-build", "ModuleNotFoundError: No module named 'torch'",
     "pip's isolated build cannot see the installed PyTorch",
     "pip install --no-build-isolation PACKAGE", .line = "No module named 'torch'",
     .after = "build|pip-build-env|build_meta"},

    {"unknown-architecture", "nvcc fatal   : Unsupported gpu architecture 'compute_35'",
     "the toolkit lacks an architecture that the build asks for",
     "NVCC_SHIM_GENCODE=repair nvcc-shim run -- COMMAND", .line = "Unsupported gpu architecture",
     .edit = ADVICE_TO_RUN},
    {"bad-arch-list", "ValueError: Unknown CUDA arch (12.2) or GPU not supported",
     "TORCH_CUDA_ARCH_LIST takes GPU compute capabilities that this PyTorch knows, with semicolons "
     "between them: no CUDA version, comma or curly quote; put your GPUs' in the list",
     ARCH_LIST_FIX, .line = "Unknown CUDA arch"},
    {"no-arch-list", "IndexError: list index out of range",
     "there is no GPU here, and TORCH_CUDA_ARCH_LIST is not set; put your GPUs' compute "
     "capabilities in the list",
     ARCH_LIST_FIX, .line = "IndexError: list index out of range", .after = "_get_cuda_arch_flags"},
    {"cmake-native", "CUDA_ARCHITECTURES is set to \"native\", but no GPU was detected",
     "CMake was asked for this machine's GPU, and there is none",
     "configure with -DCMAKE_CUDA_ARCHITECTURES=86, or whichever compute capability will run it",
     .line = "set to 'native', but no *GPU was detected"},
    {"specific-architecture",
     "ptxas x.ptx, line 26; error   : Instruction 'wgmma.fence' not supported on .target 'sm_120'",
     "wgmma exists on sm_90a alone, as in an H100", "NVCC_SHIM_ARCH=9.0a nvcc-shim run -- COMMAND",
     .error = "'wgmma*' not supported on .target|'wgmma*' cannot be compiled for architecture"},
    {"architecture-feature",
     "ptxas x.ptx, line 26; error   : Feature '.kind::f8f6f4' not supported on .target 'sm_120'",
     "the source uses an instruction that this target lacks; most such are in the target with an "
     "a, such as sm_90a, sm_100a or sm_120a; put your GPU's compute capability before the a",
     "NVCC_SHIM_ARCH=12.0a nvcc-shim run -- COMMAND",
     .error = "not supported on .target|cannot be compiled for architecture"},
    {"old-architecture", "Feature 'cp.async' requires .target sm_80 or higher",
     "the source needs a newer architecture than the build's oldest; give the number that the "
     "message asks for",
     "NVCC_SHIM_MIN_ARCH=8.0 nvcc-shim run -- COMMAND", .error = "requires .target sm_*"},
    {"half-atomics",
     "no instance of overloaded function \"atomicAdd\" matches the argument list; argument types "
     "are: (__half *, __half)",
     "atomicAdd on half precision needs an architecture of 7.0 or later",
     "echo 'min_arch = 7.0' >> .nvccrc", .error = "'atomicAdd'*: (*half *, *half)"},

    {"new-gcc", "unsupported GNU version! gcc versions later than 12 are not supported",
     "gcc is too new for the toolkit", RUN_AND_FETCH,
     .line = "unsupported GNU version|is greater than the maximum required version by CUDA"},
    {"no-cc1plus", "gcc: fatal error: cannot execute 'cc1plus'", "that gcc has no C++ front end",
     "install the g++ of the same version, or " RUN_AND_FETCH, .error = "'cc1plus'"},
    {"gcc-11-function", "std_function.h:435:145: error: parameter packs not expanded with '...'",
     "CUDA 11.4 and 11.5 are broken with gcc 11", "install g++-10, which the shim then uses",
     .error = "std_function.h*parameter packs not expanded"},
    {"gcc-12-pybind11", "pybind11/cast.h:45:120: error: expected template-name before '<' token",
     "CUDA 12.0 and 12.1 are broken with gcc 12 and pybind11 before 2.11",
     "install g++-11, then export NVCC_SHIM_HOST_COMPILER=g++-11",
     .error = "pybind11*expected template-name before"},
    {"new-glibc",
     "exception specification is incompatible with that of previous function \"rsqrt\"",
     "glibc's math functions clash with the toolkit's: from glibc 2.41 cospi with CUDA 12 and "
     "older (12.8 and 12.9 too), and from 2.42 rsqrt with 13.0 and 13.1 as well; a fetched gcc "
     "brings older headers",
     RUN_AND_FETCH,
     .error = "exception specification is incompatible*'cospi*|"
              "exception specification is incompatible*'sinpi*|"
              "exception specification is incompatible*'rsqrt*"},
    {"unknown-standard", "nvcc fatal   : Value 'c++20' is not defined for option 'std'",
     "this nvcc does not know the C++ standard that the build asks for",
     "use a PyTorch for a newer CUDA, and " RUN_AND_FETCH,
     .error = "is not defined for option 'std'"},
    {"out-of-memory", "Killed",
     "the compiler ran out of memory; MAX_JOBS jobs run at once, and each of their nvcc threads "
     "can take 3 to 5 GB",
     "export MAX_JOBS=2 NVCC_SHIM_THREADS=1",
     .line = "Killed|OOMKilled|died due to signal 9|virtual memory exhausted"},

    {"device-properties", "class \"cudaDeviceProp\" has no member \"clockRate\"",
     "CUDA 13 removed this field; the source must ask cudaDeviceGetAttribute", USE_CUDA_12,
     .lack = LACKS_NAME,
     .subjects = "cudaDeviceProp::clockRate cudaDeviceProp::memoryClockRate "
                 "cudaDeviceProp::computeMode cudaDeviceProp::deviceOverlap "
                 "cudaDeviceProp::kernelExecTimeoutEnabled cudaDeviceProp::maxTexture1DLinear "
                 "cudaDeviceProp::singleToDoublePrecisionPerfRatio "
                 "cudaDeviceProp::cooperativeMultiDeviceLaunch"},
    {"texture-references", "error: texture is not a template",
     "CUDA 12 removed texture references; the source must use texture objects",
     "use a PyTorch for CUDA 11, such as torch==2.0.1, and " RUN_AND_FETCH, .lack = LACKS_NAME,
     .subjects = "cudaBindTexture* cudaUnbindTexture", .error = "texture is not a template"},
    {"warp-functions", "identifier \"__shfl_down\" is undefined",
     "from architecture 7.0 on, a warp function must be told which threads take part, and only the "
     "author knows",
     "change the source to the _sync form, as in __shfl_down_sync(0xffffffff, value, delta)",
     .lack = LACKS_NAME, .subjects = "__shfl __shfl_up __shfl_down __shfl_xor __any __all __ballot",
     .error = "without '.sync' is not supported"},
    {"template-kernels", "hidden symbol `_Z6kernelIfEvPT_' isn't defined",
     "from CUDA 13 a template kernel is visible only in the file that defines it",
     "NVCC_SHIM_ADD=-static-global-template-stub=false " RUN_COMMAND,
     .line = "hidden symbol '_Z*' isn't defined",
     .error = "-static-global-template-stub=true' in whole"},
    {"th-tensors", "identifier \"THCudaTensor\" is undefined",
     "the source uses a part of TH or THC that has no direct successor",
     "port it to at::Tensor, or look for a fork that did", .lack = LACKS_NAME,
     .subjects = "TH*Tensor TH*Tensor_* TH*Storage* THCDeviceTensor"},
    {"th-internals", "fatal error: THC/THCDeviceTensor.cuh: No such file or directory",
     "the source uses a header of TH or THC that has no direct successor",
     "port it to at::Tensor, or look for a fork that did", .lack = LACKS_HEADER,
     .subjects = "TH/* THC/*", .line = "torch.utils.ffi is deprecated"},

    {"newer-ptx", "the provided PTX was compiled with an unsupported toolchain",
     "the toolkit is newer than the driver, which cannot read its PTX; machine code for this GPU "
     "runs all the same",
     "NVCC_SHIM_ARCH=native " REBUILD,
     .line = "provided PTX was compiled with an unsupported toolchain"},
    {NO_KERNEL_IMAGE, "no kernel image is available for execution on the device",
     "the build holds no code that this GPU can run", "NVCC_SHIM_ARCH=native " REBUILD,
     .line = "no kernel image is available"},
    {"old-driver", "CUDA driver version is insufficient for CUDA runtime version",
     "the driver is too old for this CUDA",
     "install a newer NVIDIA driver, or a PyTorch built for an older CUDA",
     .line = "driver version is insufficient for CUDA runtime"},
    {"skipped-extension", "ImportError: cannot import name '_C'",
     "no toolkit was found at build time, so the package skipped its extension", REBUILD,
     .line = "cannot import name '_C'|name '_C' is not defined|No module named *_C'"},
    {"other-pytorch", "undefined symbol: _ZN3c104cuda9SetDeviceEi",
     "the extension was built against another PyTorch", REBUILD,
     .line = "undefined symbol: _ZN3c10*|undefined symbol: _ZNK3c10*|undefined symbol: _ZN2at*"},
    {"thc-state", "undefined symbol: state",
     "the source reads THC's global state, which PyTorch no longer has",
     "change `extern THCState *state;` to `static THCState *state;`",
     .line = "undefined symbol: state"},
    {"old-libstdc++", "libstdc++.so.6: version `GLIBCXX_3.4.32' not found",
     "the compiler is newer than the libstdc++ that this Python loads",
     "in a conda environment, conda install -c conda-forge libstdcxx; elsewhere rebuild with an "
     "older gcc as CXX",
     .line = "version 'GLIBCXX_*' not found|version 'CXXABI_*' not found"},
    {0},
};
