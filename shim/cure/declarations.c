#include "shim/cure/declarations.h"

#include "shim/cure/pattern.h"

static const Declaration standard[] = {
    {"cstdint", "int[136][246]_t int8_t uint[136][246]_t uint8_t intptr_t uintptr_t intmax_t "
                "uintmax_t int_fast*_t uint_fast*_t int_least*_t uint_least*_t INT[0-9]*_M[AI][XN] "
                "UINT[0-9]*_MAX INT[0-9]*_C UINT[0-9]*_C SIZE_MAX UINTPTR_MAX"},
    {"stddef.h", "size_t ptrdiff_t offsetof"},
    {"cstddef", "nullptr_t max_align_t", "byte"},
    {"cfloat", "FLT_* DBL_* LDBL_*"},
    {"climits", "CHAR_BIT CHAR_M[AI][XN] [SU]CHAR_M[AI][XN] SHRT_M[AI][XN] USHRT_MAX "
                "INT_M[AI][XN] UINT_MAX LONG_M[AI][XN] ULONG_MAX LLONG_M[AI][XN] ULLONG_MAX"},
    {"cinttypes", "PRI[diux]*[0-9] PRI[diux]PTR"},
    {"cassert", "assert"},
    {"cerrno", "errno"},
    {"cstdarg", "va_list va_start va_end va_arg"},
    {"cstdio", "printf fprintf sprintf snprintf vsnprintf sscanf fscanf puts fputs perror fflush "
               "fopen fclose fread fwrite FILE stderr stdout"},
    {"cstdlib",
     "malloc calloc realloc exit abort getenv atoi atof strtol strtod rand srand qsort "
     "RAND_MAX EXIT_FAILURE EXIT_SUCCESS",
     "free"},
    {"cstring", "memcpy memmove memset memcmp strlen strcmp strncmp strcpy strncpy strcat strchr "
                "strrchr strstr strerror"},
    {"cctype", "isalpha isdigit isspace tolower toupper"},
    {"ctime", "time_t clock_t CLOCKS_PER_SEC", "time clock"},
    {"math.h",
     "sqrt sqrtf pow powf expf logf log2 log10 log1p fabs fabsf floorf ceil ceilf roundf fmod fmin "
     "fmax fminf fmaxf sinf cosf tanh atan2 isnan isinf isfinite INFINITY NAN HUGE_VAL M_PI M_E",
     "abs exp log floor round sin cos tan asin acos atan erf hypot trunc"},
    {"algorithm",
     "stable_sort partial_sort nth_element min_element max_element minmax_element lower_bound "
     "upper_bound binary_search for_each all_of any_of none_of find_if count_if copy_if remove_if "
     "copy_n fill_n",
     "min max minmax clamp sort find count copy fill transform reverse unique equal shuffle "
     "generate replace rotate"},
    {"any", "any_cast", "any"},
    {"array", "", "array"},
    {"atomic", "atomic_* memory_order*", "atomic"},
    {"bitset", "bitset"},
    {"chrono", "chrono"},
    {"complex", "", "complex"},
    {"condition_variable", "condition_variable"},
    {"deque", "deque"},
    {"exception", "exception_ptr current_exception rethrow_exception", "exception terminate"},
    {"fstream", "ifstream ofstream fstream basic_*fstream"},
    {"functional", "reference_wrapper",
     "function bind ref cref hash invoke plus minus multiplies less greater equal_to placeholders"},
    {"future", "packaged_task", "future promise async"},
    {"iomanip", "setw setfill setprecision"},
    {"iostream", "cout cerr cin clog endl ostream istream basic_[io]stream", "flush"},
    {"iterator", "back_inserter ostream_iterator istreambuf_iterator iterator_traits",
     "distance advance next prev begin end inserter"},
    {"limits", "numeric_limits"},
    {"list", "", "list"},
    {"map", "multimap", "map"},
    {"memory",
     "unique_ptr shared_ptr weak_ptr make_unique make_shared *_pointer_cast addressof "
     "enable_shared_from_this",
     "allocator align"},
    {"mutex", "lock_guard unique_lock scoped_lock recursive_mutex once_flag call_once", "mutex"},
    {"numeric", "iota partial_sum inner_product exclusive_scan inclusive_scan",
     "accumulate reduce gcd lcm"},
    {"optional", "nullopt nullopt_t make_optional", "optional"},
    {"queue", "priority_queue", "queue"},
    {"random", "mt19937 mt19937_64 random_device default_random_engine", "*_distribution"},
    {"set", "multiset", "set"},
    {"shared_mutex", "shared_mutex shared_lock"},
    {"sstream", "stringstream [io]stringstream basic_*stringstream"},
    {"stack", "", "stack"},
    {"stdexcept", "runtime_error logic_error invalid_argument out_of_range length_error "
                  "domain_error range_error overflow_error"},
    {"string", "string to_string stoi stol stoul stoll stof stod getline basic_string"},
    {"string_view", "string_view"},
    {"thread", "this_thread", "thread"},
    {"tuple", "make_tuple tuple_size tuple_element", "tuple tie get apply ignore"},
    {"type_traits",
     "enable_if enable_if_t conditional_t decay_t integral_constant true_type "
     "false_type",
     "is_* remove_c* remove_pointer* remove_reference* make_signed* make_unsigned* common_type* "
     "conditional decay void_t underlying_type*"},
    {"unordered_map", "unordered_map unordered_multimap"},
    {"unordered_set", "unordered_set"},
    {"utility", "make_pair declval index_sequence make_index_sequence integer_sequence",
     "pair move forward swap exchange as_const"},
    {"variant", "holds_alternative monostate", "variant visit get_if"},
    {"vector", "vector"},
    {0},
};

static const Declaration thrust[] = {
    {"thrust/adjacent_difference.h", "", "adjacent_difference"},
    {"thrust/advance.h", "", "advance next prev"},
    {"thrust/binary_search.h", "", "binary_search lower_bound upper_bound equal_range"},
    {"thrust/complex.h", "", "complex"},
    {"thrust/copy.h", "", "copy copy_if copy_n"},
    {"thrust/count.h", "", "count count_if"},
    {"thrust/device_free.h", "", "device_free"},
    {"thrust/device_malloc.h", "", "device_malloc"},
    {"thrust/device_malloc_allocator.h", "", "device_malloc_allocator"},
    {"thrust/device_ptr.h", "", "device_ptr device_pointer_cast"},
    {"thrust/device_vector.h", "", "device_vector"},
    {"thrust/distance.h", "", "distance"},
    {"thrust/equal.h", "", "equal"},
    {"thrust/execution_policy.h", "", "device host seq cuda cuda::par cuda::par_nosync"},
    {"thrust/extrema.h", "", "min max min_element max_element minmax_element"},
    {"thrust/fill.h", "", "fill fill_n"},
    {"thrust/find.h", "", "find find_if find_if_not"},
    {"thrust/for_each.h", "", "for_each for_each_n"},
    {"thrust/functional.h", "",
     "plus minus multiplies divides modulus negate equal_to not_equal_to greater greater_equal "
     "less less_equal logical_* bit_* maximum minimum placeholders"},
    {"thrust/gather.h", "", "gather gather_if"},
    {"thrust/generate.h", "", "generate generate_n"},
    {"thrust/host_vector.h", "", "host_vector"},
    {"thrust/inner_product.h", "", "inner_product"},
    {"thrust/iterator/constant_iterator.h", "", "*constant_iterator"},
    {"thrust/iterator/counting_iterator.h", "", "*counting_iterator"},
    {"thrust/iterator/discard_iterator.h", "", "*discard_iterator"},
    {"thrust/iterator/permutation_iterator.h", "", "*permutation_iterator"},
    {"thrust/iterator/reverse_iterator.h", "", "*reverse_iterator"},
    {"thrust/iterator/transform_iterator.h", "", "*transform_iterator"},
    {"thrust/iterator/transform_output_iterator.h", "", "*transform_output_iterator"},
    {"thrust/iterator/zip_iterator.h", "", "*zip_iterator"},
    {"thrust/logical.h", "", "all_of any_of none_of"},
    {"thrust/memory.h", "", "raw_pointer_cast"},
    {"thrust/merge.h", "", "merge merge_by_key"},
    {"thrust/pair.h", "", "pair make_pair"},
    {"thrust/partition.h", "", "partition* stable_partition*"},
    {"thrust/random.h", "", "default_random_engine minstd_rand *_distribution random"},
    {"thrust/reduce.h", "", "reduce reduce_by_key"},
    {"thrust/remove.h", "", "remove remove_if remove_copy remove_copy_if"},
    {"thrust/replace.h", "", "replace replace_*"},
    {"thrust/reverse.h", "", "reverse reverse_copy"},
    {"thrust/scan.h", "", "inclusive_scan* exclusive_scan*"},
    {"thrust/scatter.h", "", "scatter scatter_if"},
    {"thrust/sequence.h", "", "sequence"},
    {"thrust/set_operations.h", "", "set_*"},
    {"thrust/shuffle.h", "", "shuffle shuffle_copy"},
    {"thrust/sort.h", "", "sort sort_by_key stable_sort stable_sort_by_key is_sorted*"},
    {"thrust/swap.h", "", "swap swap_ranges"},
    {"thrust/system_error.h", "", "system_error"},
    {"thrust/tabulate.h", "", "tabulate"},
    {"thrust/transform.h", "", "transform transform_if"},
    {"thrust/transform_reduce.h", "", "transform_reduce"},
    {"thrust/transform_scan.h", "", "transform_*clusive_scan"},
    {"thrust/tuple.h", "", "tuple make_tuple tie get tuple_size tuple_element"},
    {"thrust/unique.h", "", "unique unique_by_key* unique_copy unique_count"},
    {0},
};

static const Declaration cub[] = {
    {"cub/cub.cuh", "",
     "Block[A-Z]* Warp[ELMRS]* Device[A-Z]* BLOCK_* WARP_LOAD_* WARP_STORE_* Thread[LRS]* "
     "DoubleBuffer KeyValuePair ArgM[ai][xn] ArgIndexInputIterator CachingDeviceAllocator "
     "Shuffle[DIU]*"},
    {0},
};

static const Declaration cuda[] = {
    {"cuda_runtime.h", "cudaStream_t cudaError_t cudaEvent_t cudaSuccess cudaMalloc cudaFree "
                       "cudaMemcpy cudaMemset cudaGetLastError cudaGetErrorString cudaSetDevice "
                       "cudaDeviceSynchronize dim3"},
    {"cuda_fp16.h", "__half __half2 __half2float __float2half"},
    {"cuda_bf16.h", "__nv_bfloat16 __nv_bfloat162 nv_bfloat16 nv_bfloat162 __bfloat162float"},
    {"cuda_fp8.h", "__nv_fp8_e4m3 __nv_fp8_e5m2"},
    {"math_constants.h", "CUDART_INF CUDART_NAN CUDART_PI CUDART_*_F"},
    {"cublas_v2.h", "cublasHandle_t cublasStatus_t"},
    {0},
};

static const Declaration pytorch[] = {
    {"ATen/cuda/CUDAContext.h",
     "AT_CUDA_CHECK TORCH_CUDABLAS_CHECK getCurrentCUDAStream getDefaultCUDAStream "
     "getCurrentCUDABlasHandle getCurrentDeviceProperties",
     "cuda CUDAStream getDeviceProperties getStreamFromPool current_device"},
    {"c10/cuda/CUDAGuard.h", "CUDAGuard OptionalCUDAGuard CUDAStreamGuard"},
    {"c10/cuda/CUDAException.h", "C10_CUDA_CHECK C10_CUDA_KERNEL_LAUNCH_CHECK"},
    {"c10/cuda/CUDACachingAllocator.h", "CUDACachingAllocator"},
    {"ATen/cuda/CUDAEvent.h", "CUDAEvent"},
    {"ATen/cuda/CUDAGeneratorImpl.h", "CUDAGeneratorImpl PhiloxCudaState"},
    {"ATen/cuda/CUDAApplyUtils.cuh", "ATenCeilDiv"},
    {"ATen/cuda/Atomic.cuh", "gpuAtomicAdd gpuAtomicAddNoReturn"},
    {"ATen/AccumulateType.h", "", "acc_type"},
    {"ATen/OpMathType.h", "", "opmath_type"},
    {"ATen/ceil_div.h", "", "ceil_div round_up"},
    {"ATen/Dispatch.h", "AT_DISPATCH_*_TYPES AT_DISPATCH_*_TYPES_AND* AT_DISPATCH_SWITCH"},
    {"ATen/Parallel.h", "", "parallel_for parallel_reduce get_num_threads get_thread_num"},
    {"ATen/TensorUtils.h", "", "TensorArg CheckedFrom checkAllSame* checkContiguous"},
    {"c10/util/Logging.h", "TORCH_CHECK_[EGLN][EQT] TORCH_DCHECK_* TORCH_CHECK_NOTNULL"},
    {"c10/util/Optional.h", "", "optional nullopt make_optional"},
    {"c10/util/irange.h", "", "irange"},
    {0},
};

const Declarations standard_library = {"std std::__cxx11", standard},
                   thrust_library = {"thrust", thrust}, cub_library = {"cub", cub},
                   cuda_library = {"", cuda},
                   pytorch_library = {"at c10 torch at::cuda c10::cuda", pytorch};

static const char *header_of(const Declaration *list, const char *name, bool is_qualified)
{
    for (; list->header; list++)
        if (glob_list_matches(list->names, name) ||
            (is_qualified && glob_list_matches(list->words, name)))
            return list->header;
    return NULL;
}

const char *declaring_header(const Declarations *library, const char *name)
{
    if (!strstr(name, "::"))
        return header_of(library->list, name, false);
    const char *header = NULL;
    for (const char *at = library->namespaces; *at && !header; at += strspn(at, " ")) {
        size_t size = strcspn(at, " ");
        if (strncmp(name, at, size) == 0 && after_prefix(name + size, "::"))
            header = header_of(library->list, name + size + 2, true);
        at += size;
    }
    return header;
}
