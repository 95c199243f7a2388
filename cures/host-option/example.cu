// build: CUDA=13.0 nvcc -march=native -fopenmp -Wall -fPIC -pthread -Wl,-z,now -fno-rtti
// was: c++ -x c++ -march=native -fopenmp -fPIC -fno-rtti
// prints: 2 1
#include <cstdio>

int main()
{
    std::printf("%d %d\n", __PIC__, _OPENMP > 0);
}
