// TH's matrix products, on ATen. Matrices are stored by columns, as in any BLAS.
#pragma once

#include "THGeneral.h"

#include <ATen/core/Tensor.h>
#include <ATen/ops/from_blob.h>

namespace nvcc_shim
{
inline bool is_transposed(char how)
{
    TORCH_CHECK(how && strchr("nNtTcC", how), "trans must be one of: t, n, c");
    return how != 'n' && how != 'N';
}

// The result has `rows` and `columns`, after any transposition. TH ignored the leading dimension
// of a single stored column, and callers pass anything there.
template <class T>
at::Tensor matrix(const T *data, char how, int64_t rows, int64_t columns, int64_t leading)
{
    if (is_transposed(how))
        return matrix(data, 'n', columns, rows, leading).t();
    return at::from_blob(const_cast<T *>(data), {rows, columns}, {1, columns > 1 ? leading : rows},
                         at::dtype<T>());
}

template <class T> at::Tensor vector(const T *data, int64_t size, int64_t step)
{
    return at::from_blob(const_cast<T *>(data), {size}, {step}, at::dtype<T>());
}

template <class T>
void host_gemm(char how_a, char how_b, int64_t m, int64_t n, int64_t k, T alpha, const T *a,
               int64_t lda, const T *b, int64_t ldb, T beta, T *c, int64_t ldc)
{
    matrix(c, 'n', m, n, ldc)
        .addmm_(matrix(a, how_a, m, k, lda), matrix(b, how_b, k, n, ldb), beta, alpha);
}

template <class T>
void host_gemv(char how, int64_t m, int64_t n, T alpha, const T *a, int64_t lda, const T *x,
               int64_t step_x, T beta, T *y, int64_t step_y)
{
    // BLAS leaves y as it is here, where ATen would scale it.
    if (m == 0 || n == 0)
        return;
    int64_t rows = is_transposed(how) ? n : m, columns = is_transposed(how) ? m : n;
    vector(y, rows, step_y)
        .addmv_(matrix(a, how, rows, columns, lda), vector(x, columns, step_x), beta, alpha);
}
} // namespace nvcc_shim

#define THFloatBlas_gemm ::nvcc_shim::host_gemm<float>
#define THDoubleBlas_gemm ::nvcc_shim::host_gemm<double>
#define THFloatBlas_gemv ::nvcc_shim::host_gemv<float>
#define THDoubleBlas_gemv ::nvcc_shim::host_gemv<double>
