#include <Python.h>
#include <cuda_runtime_api.h>
#include <cusparse.h>

// Weak, so that the module also builds with no .cu file.
__attribute__((weak)) int kernel_headers_version()
{
    return CUDART_VERSION;
}

__attribute__((weak)) int kernel_compiler_version()
{
    return CUDART_VERSION;
}

static PyObject *versions(PyObject *, PyObject *)
{
    // The call only makes the module need libcudart; PyTorch has loaded its own copy.
    cudaGetErrorName(cudaSuccess);
    return Py_BuildValue("iii", CUDART_VERSION, kernel_headers_version(),
                         kernel_compiler_version());
}

static PyMethodDef methods[] = {{"versions", versions, METH_NOARGS, nullptr}, {}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "shim_probe", nullptr, -1, methods};

PyMODINIT_FUNC PyInit_shim_probe()
{
    return PyModule_Create(&definition);
}
