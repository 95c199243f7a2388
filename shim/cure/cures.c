/* The rows that have an edit. Each fix is the lasting change, which a maintainer could make. */
#include "shim/cure/table.h"

#define ADD_THE_INCLUDE "add that #include to the source"
#define HALF_CAUSE                                                                                 \
    "PyTorch's -D__CUDA_NO_HALF_* macros hide an operator or conversion that the source uses"
#define HALF_FIX "pass -U for those macros in setup.py, or use intrinsics such as __half2float"
#define STANDARD_FIX "remove -std from setup.py, since PyTorch then passes the right one"

const Cure cures[] = {
    {"relative-directory", "fatal error: ball_query.h: No such file or directory",
     "an include directory is relative to setup.py, but ninja compiles in the build directory",
     "make it absolute with os.path.abspath", NOTHING_ELSE_LEFT, LACKS_HEADER, "*",
     .edit = ANCHOR_FOLDERS},
    {"type-first",
     "no matching function for call to 'zeros(at::DeprecatedTypeProperties&, <brace-enclosed "
     "initializer list>)'",
     "PyTorch's factories no longer take a type ahead of the sizes",
     "write at::zeros(sizes, tensor.options())", WITH_PYTORCH,
     .error = "'zeros(*DeprecatedType*|'ones(*DeprecatedType*|'empty(*DeprecatedType*|'rand*(*"
              "DeprecatedType*|argument types are: (*DeprecatedTypeProperties, {",
     .edit = FORCE_OWN_HEADER, .value = "pytorch/type_first.h"},
    {"dispatch-type",
     "no suitable conversion function from \"const at::DeprecatedTypeProperties\" to "
     "\"c10::ScalarType\" exists",
     "PyTorch's AT_DISPATCH macros no longer take tensor.type()", "pass tensor.scalar_type()",
     .error = "DeprecatedTypeProperties*ScalarType|no matching function for call to 'scalar_type'",
     .edit = FORCE_OWN_HEADER, .value = "pytorch/dispatch_type.h"},
    {"standard", "#error C++17 or later compatible compiler is required to use PyTorch",
     "PyTorch, Thrust or CUB needs a newer C++ standard than the build asks for", STANDARD_FIX,
     .error = "C++* or later compatible compiler is required|You need C++* to compile PyTorch|"
              "requires at least C++",
     .edit = RAISE_STANDARD},
    {"pytorch-macros", "identifier \"AT_CHECK\" is undefined", "PyTorch renamed this macro",
     "use TORCH_CHECK, TORCH_WARN, TORCH_CHECK_INDEX or AT_DISPATCH_ALL_TYPES_AND", WITH_PYTORCH,
     LACKS_NAME,
     "AT_CHECK AT_WARN AT_INDEX_ERROR AT_DISPATCH_ALL_TYPES_AND_HALF "
     "AT_DISPATCH_ALL_TYPES_AND_HALF_AND_COMPLEX C10_FALLTHROUGH",
     .edit = FORCE_OWN_HEADER, .value = "pytorch/renamed_macros.h"},
    {"check-macros", "'CHECK_EQ' was not declared in this scope",
     "PyTorch renamed its comparing checks", "write TORCH_ in front of the name", WITH_PYTORCH,
     LACKS_NAME,
     "CHECK_EQ CHECK_NE CHECK_[GL][ET] CHECK_NOTNULL DCHECK_EQ DCHECK_NE DCHECK_[GL][ET]",
     .edit = RENAME, .value = "=TORCH_"},
    {"th-headers", "fatal error: THC/THC.h: No such file or directory",
     "PyTorch 1.11 removed TH and THC",
     "include ATen/cuda/CUDAContext.h, and use C10_CUDA_CHECK, TORCH_CHECK, "
     "at::cuda::getCurrentCUDAStream and at::ceil_div",
     WITH_PYTORCH, LACKS_HEADER,
     "TH/TH.h TH/THBlas.h TH/THGeneral.h TH/THMath.h THC/THC.h THC/THCBlas.h THC/THCGeneral.h "
     "THC/THCNumerics.cuh THC/THCStream.h THC/THCTensor.h THC/THCTensorMathReduce.cuh "
     "THC/THCThrustAllocator.cuh TH.h THC.h THCGeneral.h",
     .edit = ADD_OWN_FOLDER, .value = "pytorch"},
    {"thc-directory", "fatal error: THCAtomics.cuh: No such file or directory",
     "PyTorch no longer puts its THC directory on the include path", "include ATen/cuda/Atomic.cuh",
     WITH_PYTORCH, LACKS_HEADER, "THCAtomics.cuh THCDeviceUtils.cuh", .edit = ADD_BUILD_FOLDER,
     .value = "THC"},
    {"thc-arithmetic", "identifier \"THCCeilDiv\" is undefined",
     "THCDeviceUtils.cuh has lost its helpers", "use at::ceil_div and at::round_up", WITH_PYTORCH,
     LACKS_NAME, "THCCeilDiv THCRoundUp", .edit = FORCE_OWN_HEADER,
     .value = "pytorch/thc_arithmetic.h"},
    {"thc-names", "identifier \"THCudaCheck\" is undefined",
     "PyTorch 1.11 removed THC, which its other headers used to include",
     "use C10_CUDA_CHECK, TORCH_CHECK and at::cuda::getCurrentCUDAStream", WITH_PYTORCH, LACKS_NAME,
     "THCState THCState_getCurrentStream THCState_getCurrentBlasHandle THCudaCheck THCublasCheck "
     "THCudaMalloc THCudaFree THCudaBlas_[SD]ge* THError THArgCheck THAssert",
     .edit = FORCE_OWN_HEADER, .value = "pytorch/THC/THC.h"},
    {"moved-headers", "fatal error: ATen/CUDAGeneratorImpl.h: No such file or directory",
     "PyTorch moved this header", "include it from ATen/cuda, ATen/native or c10/cuda",
     WITH_PYTORCH, LACKS_HEADER,
     "ATen/CUDAGeneratorImpl.h ATen/SparseTensorUtils.h ATen/cuda/CUDAGuard.h "
     "ATen/cuda/CUDAStream.h",
     .edit = ADD_OWN_FOLDER, .value = "pytorch"},
    {"c10-names", "'string_view' in namespace 'c10' does not name a type",
     "PyTorch removed its own copies of the standard library's names", "use those of std",
     WITH_PYTORCH, LACKS_NAME,
     "c10::string_view at::string_view c10::variant c10::visit c10::get_if c10::holds_alternative "
     "c10::monostate c10::in_place",
     .edit = FORCE_OWN_HEADER, .value = "pytorch/standard_names.h"},
    /* nvcc does not say which namespace it misses. */
    {"torch-linalg", "'torch::linalg' has not been declared",
     "PyTorch removed the namespace torch::linalg",
     "write torch::linalg_inv for torch::linalg::inv", WITH_PYTORCH | NOTHING_ELSE_LEFT, LACKS_NAME,
     "torch::linalg", .error = "name followed by '::' must be", .edit = FORCE_OWN_HEADER,
     .value = "pytorch/linalg_names.h", .in_source = "linalg::"},
    {"pytorch-standard", "identifier \"requires\" is undefined",
     "PyTorch's headers need a newer C++ standard than the build asks for", STANDARD_FIX,
     BELOW_PYTORCH_STANDARD, .error = "/torch/include/", .edit = RAISE_STANDARD},

    {"cub-names", "namespace \"cub\" has no member \"Max\"", "CUDA 13 removed this part of CUB",
     "use cuda::maximum<>, cuda::std::plus<> and the other successors in CCCL's migration guide",
     .lack = LACKS_NAME,
     .subjects = "cub::Max cub::Min cub::Sum cub::Difference cub::Division cub::Equality "
                 "cub::Inequality cub::Int2Type cub::If cub::Equals cub::FpLimits "
                 "cub::DivideAndRoundUp cub::CTA_SYNC* cub::WARP_SYNC cub::WARP_A[LN][LY] "
                 "cub::WARP_BALLOT cub::LaneId cub::LaneMask[GL][et] CTA_SYNC CUB_MAX CUB_MIN "
                 "CUB_QUOTIENT_* CUB_ROUND_*_NEAREST",
     .edit = FORCE_OWN_HEADER, .value = "cuda/cub_names.h"},
    {"cub-iterators", "namespace \"cub\" has no member \"TransformInputIterator\"",
     "CUDA 13 removed CUB's iterators", "use Thrust's, such as thrust::transform_iterator",
     .lack = LACKS_NAME,
     .subjects = "cub::TransformInputIterator cub::CountingInputIterator "
                 "cub::ConstantInputIterator cub::DiscardOutputIterator",
     .edit = FORCE_OWN_HEADER, .value = "cuda/cub_iterators.h"},
    {"thrust-names", "namespace \"thrust\" has no member \"unary_function\"",
     "CUDA 13 removed this part of Thrust",
     "derive from nothing, and use cuda::std::identity, optional and numeric_limits",
     .lack = LACKS_NAME,
     .subjects = "thrust::unary_function thrust::binary_function thrust::identity thrust::optional "
                 "thrust::nullopt thrust::numeric_limits",
     .edit = FORCE_OWN_HEADER, .value = "cuda/thrust_names.h"},
    {"cuda-13-headers",
     "fatal error: cub/iterator/counting_input_iterator.cuh: No such file or directory",
     "CUDA 13 removed this header",
     "include Thrust's iterator, cuda/std's header or cuda_runtime.h", .lack = LACKS_HEADER,
     .subjects = "cub/iterator/co*_input_iterator.cuh cub/iterator/transform_input_iterator.cuh "
                 "cub/iterator/discard_output_iterator.cuh thrust/limits.h thrust/optional.h "
                 "texture_fetch_functions.h surface_functions.h cuda_texture_types.h",
     .edit = ADD_OWN_FOLDER, .value = "cuda"},
    {"thread-functions", "identifier \"cudaThreadSynchronize\" is undefined",
     "CUDA 13 removed the cudaThread names of the cudaDevice functions",
     "use the name that starts with cudaDevice", .lack = LACKS_NAME,
     .subjects = "cudaThreadSynchronize cudaThread[GS]etLimit cudaThread[GS]etCacheConfig",
     .edit = RENAME, .value = "cudaThread=cudaDevice"},

    {"own-atomic-add", "function \"atomicAdd(double *, double)\" has already been defined",
     "the source defines a function that CUDA has had since architecture 6.0",
     "put it between #if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600 and #endif", IN_NVCC,
     .error = "'atomicAdd(double *, double)' has already been defined", .edit = DEFINE,
     .value = "__SM_60_ATOMIC_FUNCTIONS_H__"},

    {"standard-include", "identifier \"uint32_t\" is undefined",
     "the source relies on a standard header that no other header includes any more",
     ADD_THE_INCLUDE, .lack = LACKS_NAME, .declarations = &standard_library,
     .edit = FORCE_DECLARING_HEADER},
    {"thrust-include", "namespace \"thrust\" has no member \"distance\"",
     "the source relies on a header of Thrust that no other header includes any more",
     ADD_THE_INCLUDE, .lack = LACKS_NAME, .declarations = &thrust_library,
     .edit = FORCE_DECLARING_HEADER},
    {"cub-include", "namespace \"cub\" has no member \"DeviceRadixSort\"",
     "the source relies on a header of CUB that no other header includes any more", ADD_THE_INCLUDE,
     IN_NVCC, LACKS_NAME, .declarations = &cub_library, .edit = FORCE_DECLARING_HEADER},
    {"cuda-include", "identifier \"__nv_bfloat16\" is undefined",
     "the source relies on a header of CUDA that no other header includes any more",
     ADD_THE_INCLUDE, .lack = LACKS_NAME, .declarations = &cuda_library,
     .edit = FORCE_DECLARING_HEADER},
    {"pytorch-include", "namespace \"at::cuda\" has no member \"getCurrentCUDAStream\"",
     "the source relies on a header of PyTorch that no other header includes any more",
     ADD_THE_INCLUDE, WITH_PYTORCH, LACKS_NAME, .declarations = &pytorch_library,
     .edit = FORCE_DECLARING_HEADER},
    {"pytorch-atomics",
     "no instance of overloaded function \"atomicAdd\" matches the argument list; argument types "
     "are: (c10::Half *, c10::Half)",
     "the source relies on PyTorch's overloads of atomicAdd", ADD_THE_INCLUDE,
     IN_NVCC | WITH_PYTORCH, .error = "'atomicAdd'*: (c10::Half|'atomicAdd'*: (c10::BFloat16",
     .edit = FORCE_HEADER, .value = "ATen/cuda/Atomic.cuh"},

    {"cccl-directory", "fatal error: cuda/std/utility: No such file or directory",
     "CUDA 13 moved Thrust, CUB and libcu++ to include/cccl, where only nvcc looks",
     "add CUDA_HOME/include/cccl to include_dirs", IN_CXX, LACKS_HEADER, "cuda/* cub/* thrust/*",
     .edit = ADD_BUILD_FOLDER, .value = "cccl"},
    {"nvtx-directory", "fatal error: nvToolsExt.h: No such file or directory",
     "CUDA 12.9 removed NVTX 2; NVTX 3 has the same functions", "include nvtx3/nvToolsExt.h",
     .lack = LACKS_HEADER, .subjects = "nvToolsExt*.h", .edit = ADD_BUILD_FOLDER, .value = "nvtx3"},
    {"nvtx-library", "ld: cannot find -lnvToolsExt",
     "CUDA 12.9 removed NVTX 2, and NVTX 3 needs no library", "remove nvToolsExt from libraries",
     .lack = LACKS_LIBRARY, .subjects = "nvToolsExt", .edit = DROP_LIBRARY},
    {"wheel-headers", "fatal error: cudnn.h: No such file or directory",
     "cuDNN and NCCL are no part of a toolkit, but PyTorch's wheels bring them",
     "install the library, and add its directory, such as site-packages/nvidia/cudnn/include, to "
     "include_dirs",
     .lack = LACKS_HEADER, .subjects = "cudnn*.h nccl*.h cusparseLt.h nvshmem*.h",
     .edit = ADD_BUILD_FOLDER},
    {"wheel-libraries", "ld: cannot find -lcudnn",
     "PyTorch's wheels bring cuDNN and NCCL, but under versioned names only",
     "install the library, and link it by its full name, as in -l:libcudnn.so.9",
     .lack = LACKS_LIBRARY, .subjects = "cudnn* nccl cusparseLt nvshmem_host",
     .edit = LINK_WHEEL_LIBRARY},

    {"newer-option", "nvcc fatal   : Unknown option '-compress-mode=size'",
     "this nvcc is older than that option, which changes nothing that the code does",
     "pass it only to the releases that know it", IN_NVCC, LACKS_OPTION,
     "compress-mode* compress-level* split-compile* Ofast-compile* Ofc Ofc=* jobserver threads "
     "threads=* jump-table-density* jtd jtd=* register-usage-level* brief-diag* diag-suppress* "
     "fmax-errors* static-global-template-stub=false device-entity-has-hidden-visibility=false",
     .edit = DROP_OPTION},
    {"host-intrinsics",
     "amxtileintrin.h(42): error: identifier \"__builtin_ia32_ldtilecfg\" is undefined",
     "nvcc cannot read a part of this gcc's <immintrin.h>",
     "keep <immintrin.h> out of .cu files, or use an older gcc", IN_NVCC,
     .error = "*intrin.h(*identifier '__builtin_ia32_*|*intrin.h(*identifier '_Float16'|"
              "*intrin.h(*identifier '__bf16'|*intrin.h(*identifier '__m*h'",
     .edit = SKIP_HEADER},

    {"half-operators",
     "no operator \"*\" matches these operands; operand types are: __half * __half", HALF_CAUSE,
     HALF_FIX, WITH_HALF_MACROS, .error = "operand types are: *half* *half*",
     .edit = DROP_HALF_MACROS},
    {"half-conversions", "no suitable conversion function from \"__half\" to \"float\" exists",
     HALF_CAUSE, HALF_FIX, WITH_HALF_MACROS,
     .error = "no suitable *half*|no suitable *bfloat16*|no operator *half*|no operator *bfloat16*|"
              "no instance of constructor *half*|no instance of constructor *bfloat16*",
     .edit = DROP_HALF_CONVERSIONS},
    /* nvcc calls a type by the source's own typedef, so only the kind of error gives these away. */
    {"half-typedefs", "no suitable conversion function from \"data_t\" to \"float\" exists",
     HALF_CAUSE, HALF_FIX, WITH_HALF_MACROS | NOTHING_ELSE_LEFT,
     .error = "no suitable|no operator *matches these operands|must have bool type|"
              "more than one conversion function|more than one operator|cannot be assigned*half*|"
              "no instance of *(*half*|no instance of *(*bfloat16*|more than one instance *half*",
     .edit = DROP_HALF_CONVERSIONS},
    {0},
};
