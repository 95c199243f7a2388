// build: TORCH=2.16.0 nvcc
// was: CUDA=12.1 nvcc
// prints: 7
#include <cub/cub.cuh>

#include <cstdio>

namespace nvtx3
{
struct domain {
    static int id()
    {
        return 7;
    }
};
} // namespace nvtx3

int main()
{
    printf("%d\n", nvtx3::domain::id());
}
