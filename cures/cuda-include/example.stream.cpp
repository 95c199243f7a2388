// build: c++
// prints: cudaMemset_ptds 8
#define CUDA_API_PER_THREAD_DEFAULT_STREAM
#include <cstdio>

#define TEXT_OF(name) #name
#define EXPANDED(name) TEXT_OF(name)

int main()
{
    std::printf("%s %zu\n", EXPANDED(cudaMemset), sizeof(cudaStream_t));
}
