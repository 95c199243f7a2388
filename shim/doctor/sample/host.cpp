#ifdef WITH_PYTORCH
#include <Python.h>
#include <c10/util/Exception.h>
#endif
#include <cuda_runtime_api.h>
// As in nearly every extension, this makes the result need its compiler's libstdc++.
#include <iostream>

extern "C" void run_kernel();

#ifdef WITH_PYTORCH
extern "C" void needs_pytorch(bool holds)
{
    TORCH_CHECK(holds, "never called");
}
#else
int main()
{
    run_kernel();
}
#endif
