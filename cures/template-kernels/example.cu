// fails: CUDA=13.0 nvcc -shared -Xcompiler -fPIC
template <class T> __global__ void kernel(T *x);

void launch(float *x)
{
    kernel<<<1, 1>>>(x);
}
