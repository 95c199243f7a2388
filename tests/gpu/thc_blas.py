"""The numbers of the restored THC BLAS calls, against PyTorch's. Run it under `nvcc-shim run`."""

import ctypes
import itertools
import tempfile
from pathlib import Path

import torch
from torch.utils.cpp_extension import load

SOURCE = r"""
#include <THC/THC.h>
extern THCState *state;
using I = int64_t;
#define WRAP(L, T)                                                                              \
    extern "C" void L##gemm(char p, char q, I m, I n, I k, T *a, I lda, T *b, I ldb, T *c, I ldc) \
    { THCudaBlas_##L##gemm(state, p, q, m, n, k, 2, a, lda, b, ldb, 3, c, ldc); }               \
    extern "C" void L##strided(char p, char q, I m, I n, I k, T *a, I lda, I sa, T *b, I ldb,   \
                               I sb, T *c, I ldc, I sc)                                         \
    { THCudaBlas_##L##gemmStridedBatched(state, p, q, m, n, k, 2, a, lda, sa, b, ldb, sb, 3, c, \
                                         ldc, sc, 2); }
#define WRAP_MORE(L, T)                                                                         \
    extern "C" void L##batched(char p, char q, I m, I n, I k, const T **a, I lda, const T **b,  \
                               I ldb, T **c, I ldc)                                             \
    { THCudaBlas_##L##gemmBatched(state, p, q, m, n, k, 2, a, lda, b, ldb, 3, c, ldc, 2); }     \
    extern "C" void L##gemv(char p, I m, I n, T *a, I lda, T *x, T *y)                          \
    { THCudaBlas_##L##gemv(state, p, m, n, 2, a, lda, x, 1, 3, y, 1); }                         \
    extern "C" void L##ger(I m, I n, T *x, T *y, T *a, I lda)                                   \
    { THCudaBlas_##L##ger(state, m, n, 2, x, 1, y, 1, a, lda); }                                \
    extern "C" double L##dot(I n, T *x, T *y)                                                   \
    { return THCudaBlas_##L##dot(state, n, x, n > 1, y, n > 1); }
WRAP(S, float) WRAP(D, double) WRAP(H, at::Half) WRAP_MORE(S, float) WRAP_MORE(D, double)
"""

with tempfile.TemporaryDirectory() as folder:
    Path(folder, "blas.cpp").write_text(SOURCE)
    how = {"build_directory": folder, "with_cuda": True, "is_python_module": False}
    library = ctypes.CDLL(load("blas", [f"{folder}/blas.cpp"], **how))


def call(name, *values):
    def as_c(value):
        if isinstance(value, str):
            return ctypes.c_char(value.encode())
        return ctypes.c_int64(value if isinstance(value, int) else value.data_ptr())

    library_function = getattr(library, name)
    library_function.restype = ctypes.c_double
    return library_function(*map(as_c, values))


def operand(rows, columns, dtype, how="n"):
    """Two matrices of small whole numbers, stored by columns with a gap; and their leading
    dimension, which is 0 where THC ignored it."""
    if how == "t":
        stored, leading = operand(columns, rows, dtype)
        return stored.mT, leading
    stored = torch.randint(-4, 5, (2, columns, rows + 2), device="cuda").to(dtype)
    return stored[..., :rows].mT, rows + 2 if columns > 1 else 0


def pointers(pair):
    return torch.tensor([matrix.data_ptr() for matrix in pair], device="cuda")


torch.manual_seed(0)
torch.cuda.set_stream(torch.cuda.Stream())
checked = 0


def expect(got, wanted):
    global checked
    assert torch.equal(got, wanted), (letter, m, n, k, p, q)
    checked += 1


TYPES = {"S": torch.float, "D": torch.double, "H": torch.half}
for letter, m, n, k, p, q in itertools.product(TYPES, (1, 5), (1, 3), (1, 4), "nt", "nt"):
    dtype = TYPES[letter]
    (a, lda), (b, ldb) = operand(m, k, dtype, p), operand(k, n, dtype, q)
    c, ldc = operand(m, n, dtype)
    wanted = 2 * a[0] @ b[0] + 3 * c[0]
    call(letter + "gemm", p, q, m, n, k, a, lda, b, ldb, c, ldc)
    expect(c[0], wanted)
    wanted = 2 * a @ b + 3 * c
    strided = (a, lda, a.stride(0), b, ldb, b.stride(0), c, ldc, c.stride(0))
    call(letter + "strided", p, q, m, n, k, *strided)
    expect(c, wanted)
    if letter == "H":
        continue

    wanted = 2 * a @ b + 3 * c
    call(letter + "batched", p, q, m, n, k, pointers(a), lda, pointers(b), ldb, pointers(c), ldc)
    expect(c, wanted)
    x, y, z = b[0, :, 0].contiguous(), c[1, :, 0].clone(), c[1, 0].contiguous()
    wanted = c[0] + 2 * torch.outer(y, z)
    call(letter + "ger", m, n, y, z, c, ldc)
    expect(c[0], wanted)
    wanted = 2 * a[0] @ x + 3 * y
    call(letter + "gemv", p, *((m, k) if p == "n" else (k, m)), a, lda, x, y)
    expect(y, wanted)
    expect(x.new_tensor(call(letter + "dot", k, x, x)), x @ x)
print(checked, "results of THC's BLAS equal PyTorch's")
