// Macros that PyTorch renamed. An older PyTorch, or the source, may still define any of them anew.
#pragma once

#ifndef AT_CHECK
#define AT_CHECK TORCH_CHECK
#endif
#ifndef AT_WARN
#define AT_WARN TORCH_WARN
#endif
#ifndef AT_INDEX_ERROR
#define AT_INDEX_ERROR(...) TORCH_CHECK_INDEX(false, __VA_ARGS__)
#endif
#ifndef AT_DISPATCH_ALL_TYPES_AND_HALF
#define AT_DISPATCH_ALL_TYPES_AND_HALF(...)                                                        \
    AT_DISPATCH_ALL_TYPES_AND(at::ScalarType::Half, __VA_ARGS__)
#endif
#ifndef AT_DISPATCH_ALL_TYPES_AND_HALF_AND_COMPLEX
#define AT_DISPATCH_ALL_TYPES_AND_HALF_AND_COMPLEX(...)                                            \
    AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND(at::ScalarType::Half, __VA_ARGS__)
#endif
#ifndef C10_FALLTHROUGH
#define C10_FALLTHROUGH [[fallthrough]]
#endif
