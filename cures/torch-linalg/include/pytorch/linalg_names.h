// torch::linalg::f only called at::linalg_f. The parameters are spelt out, because a template
// could not pass on an argument in braces, such as {} or {0, 1}.
#pragma once

#include <ATen/ops/linalg_cholesky.h>
#include <ATen/ops/linalg_det.h>
#include <ATen/ops/linalg_eig.h>
#include <ATen/ops/linalg_eigh.h>
#include <ATen/ops/linalg_eigvals.h>
#include <ATen/ops/linalg_eigvalsh.h>
#include <ATen/ops/linalg_householder_product.h>
#include <ATen/ops/linalg_inv.h>
#include <ATen/ops/linalg_ldl_factor_ex.h>
#include <ATen/ops/linalg_ldl_solve.h>
#include <ATen/ops/linalg_lstsq.h>
#include <ATen/ops/linalg_lu.h>
#include <ATen/ops/linalg_lu_factor.h>
#include <ATen/ops/linalg_matrix_exp.h>
#include <ATen/ops/linalg_matrix_norm.h>
#include <ATen/ops/linalg_matrix_power.h>
#include <ATen/ops/linalg_matrix_rank.h>
#include <ATen/ops/linalg_multi_dot.h>
#include <ATen/ops/linalg_norm.h>
#include <ATen/ops/linalg_pinv.h>
#include <ATen/ops/linalg_qr.h>
#include <ATen/ops/linalg_slogdet.h>
#include <ATen/ops/linalg_solve.h>
#include <ATen/ops/linalg_solve_ex.h>
#include <ATen/ops/linalg_solve_triangular.h>
#include <ATen/ops/linalg_svd.h>
#include <ATen/ops/linalg_svdvals.h>
#include <ATen/ops/linalg_tensorinv.h>
#include <ATen/ops/linalg_tensorsolve.h>
#include <ATen/ops/linalg_vector_norm.h>
#include <optional>
#include <string_view>

#define NVCC_SHIM_LIST(...) __VA_ARGS__
#define NVCC_SHIM_PLAIN(name, parameters, arguments)                                               \
    inline decltype(auto) name parameters                                                          \
    {                                                                                              \
        return at::linalg_##name arguments;                                                        \
    }
// Each of these defines f, and the f_out that takes one, two or three results first, or one last.
#define NVCC_SHIM_ONE(name, parameters, arguments)                                                 \
    NVCC_SHIM_PLAIN(name, parameters, arguments)                                                   \
    NVCC_SHIM_PLAIN(name##_out, (at::Tensor & x, NVCC_SHIM_LIST parameters),                       \
                    (x, NVCC_SHIM_LIST arguments))
#define NVCC_SHIM_TWO(name, parameters, arguments)                                                 \
    NVCC_SHIM_PLAIN(name, parameters, arguments)                                                   \
    NVCC_SHIM_PLAIN(name##_out, (at::Tensor & x, at::Tensor & y, NVCC_SHIM_LIST parameters),       \
                    (x, y, NVCC_SHIM_LIST arguments))
#define NVCC_SHIM_THREE(name, parameters, arguments)                                               \
    NVCC_SHIM_PLAIN(name, parameters, arguments)                                                   \
    NVCC_SHIM_PLAIN(name##_out,                                                                    \
                    (at::Tensor & x, at::Tensor & y, at::Tensor & z, NVCC_SHIM_LIST parameters),   \
                    (x, y, z, NVCC_SHIM_LIST arguments))
#define NVCC_SHIM_LAST(name, parameters, arguments)                                                \
    NVCC_SHIM_PLAIN(name, parameters, arguments)                                                   \
    NVCC_SHIM_PLAIN(name##_out, (NVCC_SHIM_LIST parameters, at::Tensor & x),                       \
                    (x, NVCC_SHIM_LIST arguments))

namespace torch::linalg
{
NVCC_SHIM_ONE(cholesky, (const at::Tensor &a), (a))
NVCC_SHIM_PLAIN(det, (const at::Tensor &a), (a))
NVCC_SHIM_TWO(eig, (const at::Tensor &a), (a))
NVCC_SHIM_TWO(eigh, (const at::Tensor &a, std::string_view uplo), (a, uplo))
NVCC_SHIM_ONE(eigvals, (const at::Tensor &a), (a))
NVCC_SHIM_ONE(eigvalsh, (const at::Tensor &a, std::string_view uplo), (a, uplo))
NVCC_SHIM_ONE(householder_product, (const at::Tensor &a, const at::Tensor &tau), (a, tau))
NVCC_SHIM_ONE(inv, (const at::Tensor &a), (a))
NVCC_SHIM_THREE(ldl_factor_ex, (const at::Tensor &a, bool hermitian, bool check),
                (a, hermitian, check))
NVCC_SHIM_ONE(ldl_solve,
              (const at::Tensor &a, const at::Tensor &pivots, const at::Tensor &b, bool hermitian),
              (a, pivots, b, hermitian))
NVCC_SHIM_PLAIN(lstsq,
                (const at::Tensor &a, const at::Tensor &b, std::optional<double> rcond,
                 std::optional<std::string_view> driver),
                (a, b, rcond, driver))
NVCC_SHIM_THREE(lu, (const at::Tensor &a, bool pivot = true), (a, pivot))
NVCC_SHIM_TWO(lu_factor, (const at::Tensor &a, bool pivot = true), (a, pivot))
NVCC_SHIM_PLAIN(matrix_exp, (const at::Tensor &a), (a))
NVCC_SHIM_LAST(matrix_norm,
               (const at::Tensor &a, const at::Scalar &order, at::IntArrayRef dims, bool keep,
                std::optional<at::ScalarType> type),
               (a, order, dims, keep, type))
NVCC_SHIM_LAST(matrix_norm,
               (const at::Tensor &a, std::string_view order, at::IntArrayRef dims, bool keep,
                std::optional<at::ScalarType> type),
               (a, order, dims, keep, type))
NVCC_SHIM_LAST(matrix_power, (const at::Tensor &a, int64_t n), (a, n))
NVCC_SHIM_ONE(matrix_rank, (const at::Tensor &a, double tol, bool hermitian), (a, tol, hermitian))
NVCC_SHIM_ONE(matrix_rank, (const at::Tensor &a, const at::Tensor &tol, bool hermitian),
              (a, tol, hermitian))
NVCC_SHIM_ONE(matrix_rank,
              (const at::Tensor &a, std::optional<double> atol, std::optional<double> rtol,
               bool hermitian),
              (a, atol, rtol, hermitian))
NVCC_SHIM_ONE(matrix_rank,
              (const at::Tensor &a, const std::optional<at::Tensor> &atol,
               const std::optional<at::Tensor> &rtol, bool hermitian),
              (a, atol, rtol, hermitian))
NVCC_SHIM_LAST(multi_dot, (at::TensorList factors), (factors))
NVCC_SHIM_ONE(norm,
              (const at::Tensor &a, const std::optional<at::Scalar> &order,
               at::OptionalIntArrayRef dims, bool keep, std::optional<at::ScalarType> type),
              (a, order, dims, keep, type))
NVCC_SHIM_ONE(norm,
              (const at::Tensor &a, std::string_view order, at::OptionalIntArrayRef dims, bool keep,
               std::optional<at::ScalarType> type),
              (a, order, dims, keep, type))
NVCC_SHIM_ONE(pinv, (const at::Tensor &a, double rcond = 1e-15, bool hermitian = false),
              (a, rcond, hermitian))
NVCC_SHIM_TWO(qr, (const at::Tensor &a, std::string_view mode = "reduced"), (a, mode))
NVCC_SHIM_TWO(slogdet, (const at::Tensor &a), (a))
NVCC_SHIM_ONE(solve, (const at::Tensor &a, const at::Tensor &b, bool left), (a, b, left))
NVCC_SHIM_TWO(solve_ex, (const at::Tensor &a, const at::Tensor &b, bool left, bool check),
              (a, b, left, check))
NVCC_SHIM_ONE(solve_triangular,
              (const at::Tensor &a, const at::Tensor &b, bool upper, bool left, bool unit),
              (a, b, upper, left, unit))
NVCC_SHIM_THREE(svd, (const at::Tensor &a, bool full, std::optional<std::string_view> driver),
                (a, full, driver))
NVCC_SHIM_ONE(svdvals, (const at::Tensor &a, std::optional<std::string_view> driver), (a, driver))
NVCC_SHIM_ONE(tensorinv, (const at::Tensor &a, int64_t index), (a, index))
NVCC_SHIM_ONE(tensorsolve, (const at::Tensor &a, const at::Tensor &b, at::OptionalIntArrayRef dims),
              (a, b, dims))
NVCC_SHIM_ONE(vector_norm,
              (const at::Tensor &a, const at::Scalar &order, at::OptionalIntArrayRef dims,
               bool keep, std::optional<at::ScalarType> type),
              (a, order, dims, keep, type))

// These were also here under ATen's names.
using at::linalg_det;
using at::linalg_norm;
using at::linalg_norm_out;
} // namespace torch::linalg

#undef NVCC_SHIM_LIST
#undef NVCC_SHIM_PLAIN
#undef NVCC_SHIM_ONE
#undef NVCC_SHIM_TWO
#undef NVCC_SHIM_THREE
#undef NVCC_SHIM_LAST
