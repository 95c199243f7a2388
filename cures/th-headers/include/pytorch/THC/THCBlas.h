// THC's BLAS, on cuBLAS with PyTorch's handle, which is bound to the current stream.
#pragma once

#include "THCGeneral.h"

namespace nvcc_shim
{
inline int narrow(int64_t number)
{
    TORCH_CHECK(number >= INT_MIN && number <= INT_MAX, "cuBLAS cannot take the size ", number);
    return static_cast<int>(number);
}

inline cublasOperation_t operation(char how)
{
    TORCH_CHECK(how && strchr("ntc", how), "trans must be one of: t, n, c");
    return how == 'n' ? CUBLAS_OP_N : how == 't' ? CUBLAS_OP_T : CUBLAS_OP_C;
}

// For an operand that has `rows` and `columns` after any transposition. THC corrected the leading
// dimension of a single stored column, so callers pass anything there; cuBLAS checks it.
inline int leading(char how, int64_t rows, int64_t columns, int64_t given)
{
    if (how != 'n')
        return leading('n', columns, rows, given);
    return narrow(columns > 1 ? given : THMax(rows, 1));
}

// Each takes the cuBLAS function for T first.
template <class T, class Function>
T dot(Function call, int64_t n, const T *x, int64_t step_x, const T *y, int64_t step_y)
{
    T result;
    THCublasCheck(call(at::cuda::getCurrentCUDABlasHandle(), narrow(n), x,
                       n == 1 ? 1 : narrow(step_x), y, n == 1 ? 1 : narrow(step_y), &result));
    return result;
}

template <class T, class Function>
void gemv(Function call, char how, int64_t m, int64_t n, T alpha, const T *a, int64_t lda,
          const T *x, int64_t step_x, T beta, T *y, int64_t step_y)
{
    THCublasCheck(call(at::cuda::getCurrentCUDABlasHandle(), operation(how), narrow(m), narrow(n),
                       &alpha, a, leading('n', m, n, lda), x, narrow(step_x), &beta, y,
                       narrow(step_y)));
}

template <class T, class Function>
void ger(Function call, int64_t m, int64_t n, T alpha, const T *x, int64_t step_x, const T *y,
         int64_t step_y, T *a, int64_t lda)
{
    THCublasCheck(call(at::cuda::getCurrentCUDABlasHandle(), narrow(m), narrow(n), &alpha, x,
                       narrow(step_x), y, narrow(step_y), a, leading('n', m, n, lda)));
}

// With a count, a, b and c are arrays of matrices.
template <class T, class Function, class A, class B, class C, class... Count>
void gemm(Function call, char how_a, char how_b, int64_t m, int64_t n, int64_t k, T alpha, A a,
          int64_t lda, B b, int64_t ldb, T beta, C c, int64_t ldc, Count... count)
{
    THCublasCheck(call(at::cuda::getCurrentCUDABlasHandle(), operation(how_a), operation(how_b),
                       narrow(m), narrow(n), narrow(k), &alpha, a, leading(how_a, m, k, lda), b,
                       leading(how_b, k, n, ldb), &beta, c, leading('n', m, n, ldc),
                       narrow(count)...));
}

// Half precision accumulates in float, as it did.
template <class T, class Scale>
void strided_gemm(cudaDataType type, char how_a, char how_b, int64_t m, int64_t n, int64_t k,
                  Scale alpha, const T *a, int64_t lda, int64_t stride_a, const T *b, int64_t ldb,
                  int64_t stride_b, Scale beta, T *c, int64_t ldc, int64_t stride_c, int64_t count)
{
    THCublasCheck(cublasGemmStridedBatchedEx(
        at::cuda::getCurrentCUDABlasHandle(), operation(how_a), operation(how_b), narrow(m),
        narrow(n), narrow(k), &alpha, a, type, leading(how_a, m, k, lda), stride_a, b, type,
        leading(how_b, k, n, ldb), stride_b, &beta, c, type, leading('n', m, n, ldc), stride_c,
        narrow(count), type == CUDA_R_64F ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F,
        CUBLAS_GEMM_DEFAULT));
}

inline void half_gemm(char how_a, char how_b, int64_t m, int64_t n, int64_t k, at::Half alpha,
                      const at::Half *a, int64_t lda, const at::Half *b, int64_t ldb, at::Half beta,
                      at::Half *c, int64_t ldc)
{
    strided_gemm<at::Half, float>(CUDA_R_16F, how_a, how_b, m, n, k, alpha, a, lda, 0, b, ldb, 0,
                                  beta, c, ldc, 0, 1);
}
} // namespace nvcc_shim

#define NVCC_SHIM_BLAS(state, ...) ((void)(state), ::nvcc_shim::__VA_ARGS__)

#define THCudaBlas_Sdot(state, ...) NVCC_SHIM_BLAS(state, dot<float>(cublasSdot, __VA_ARGS__))
#define THCudaBlas_Sgemv(state, ...) NVCC_SHIM_BLAS(state, gemv<float>(cublasSgemv, __VA_ARGS__))
#define THCudaBlas_Sger(state, ...) NVCC_SHIM_BLAS(state, ger<float>(cublasSger, __VA_ARGS__))
#define THCudaBlas_Sgemm(state, ...) NVCC_SHIM_BLAS(state, gemm<float>(cublasSgemm, __VA_ARGS__))
#define THCudaBlas_SgemmBatched(state, ...)                                                        \
    NVCC_SHIM_BLAS(state, gemm<float>(cublasSgemmBatched, __VA_ARGS__))
#define THCudaBlas_SgemmStridedBatched(state, ...)                                                 \
    NVCC_SHIM_BLAS(state, strided_gemm<float, float>(CUDA_R_32F, __VA_ARGS__))
#define THCudaBlas_Ddot(state, ...) NVCC_SHIM_BLAS(state, dot<double>(cublasDdot, __VA_ARGS__))
#define THCudaBlas_Dgemv(state, ...) NVCC_SHIM_BLAS(state, gemv<double>(cublasDgemv, __VA_ARGS__))
#define THCudaBlas_Dger(state, ...) NVCC_SHIM_BLAS(state, ger<double>(cublasDger, __VA_ARGS__))
#define THCudaBlas_Dgemm(state, ...) NVCC_SHIM_BLAS(state, gemm<double>(cublasDgemm, __VA_ARGS__))
#define THCudaBlas_DgemmBatched(state, ...)                                                        \
    NVCC_SHIM_BLAS(state, gemm<double>(cublasDgemmBatched, __VA_ARGS__))
#define THCudaBlas_DgemmStridedBatched(state, ...)                                                 \
    NVCC_SHIM_BLAS(state, strided_gemm<double, double>(CUDA_R_64F, __VA_ARGS__))
#define THCudaBlas_Hgemm(state, ...) NVCC_SHIM_BLAS(state, half_gemm(__VA_ARGS__))
#define THCudaBlas_HgemmStridedBatched(state, ...)                                                 \
    NVCC_SHIM_BLAS(state, strided_gemm<at::Half, float>(CUDA_R_16F, __VA_ARGS__))
