// torch::linalg::f only called at::linalg_f, with the same arguments. Only pinv had its own
// default.
#pragma once

#include <ATen/ops/linalg_cholesky.h>
#include <ATen/ops/linalg_det.h>
#include <ATen/ops/linalg_eig.h>
#include <ATen/ops/linalg_eigh.h>
#include <ATen/ops/linalg_eigvals.h>
#include <ATen/ops/linalg_eigvalsh.h>
#include <ATen/ops/linalg_inv.h>
#include <ATen/ops/linalg_lstsq.h>
#include <ATen/ops/linalg_matrix_exp.h>
#include <ATen/ops/linalg_matrix_norm.h>
#include <ATen/ops/linalg_norm.h>
#include <ATen/ops/linalg_pinv.h>
#include <ATen/ops/linalg_qr.h>
#include <ATen/ops/linalg_slogdet.h>
#include <ATen/ops/linalg_solve.h>
#include <ATen/ops/linalg_solve_triangular.h>
#include <ATen/ops/linalg_svd.h>
#include <ATen/ops/linalg_svdvals.h>
#include <ATen/ops/linalg_vector_norm.h>

#define NVCC_SHIM_FORWARD(name)                                                                    \
    template <class... Values> auto name(Values &&...values)                                       \
    {                                                                                              \
        return at::linalg_##name(std::forward<Values>(values)...);                                 \
    }

namespace torch::linalg
{
NVCC_SHIM_FORWARD(cholesky)
NVCC_SHIM_FORWARD(det)
NVCC_SHIM_FORWARD(eig)
NVCC_SHIM_FORWARD(eigh)
NVCC_SHIM_FORWARD(eigvals)
NVCC_SHIM_FORWARD(eigvalsh)
NVCC_SHIM_FORWARD(inv)
NVCC_SHIM_FORWARD(lstsq)
NVCC_SHIM_FORWARD(matrix_exp)
NVCC_SHIM_FORWARD(matrix_norm)
NVCC_SHIM_FORWARD(norm)
NVCC_SHIM_FORWARD(qr)
NVCC_SHIM_FORWARD(slogdet)
NVCC_SHIM_FORWARD(solve)
NVCC_SHIM_FORWARD(solve_triangular)
NVCC_SHIM_FORWARD(svd)
NVCC_SHIM_FORWARD(svdvals)
NVCC_SHIM_FORWARD(vector_norm)

inline at::Tensor pinv(const at::Tensor &input, double rcond = 1e-15, bool hermitian = false)
{
    return at::linalg_pinv(input, rcond, hermitian);
}

template <class... Values> auto linalg_norm(Values &&...values)
{
    return norm(std::forward<Values>(values)...);
}
} // namespace torch::linalg

#undef NVCC_SHIM_FORWARD
