// build: CUDA=13.0 nvcc
// was: CUDA=12.1 nvcc
// prints: 1 2 1 1
#include <thrust/execution_policy.h>
#include <thrust/pair.h>

#include <cstdio>
#include <memory>

template <class Entry> struct Map : std::enable_shared_from_this<Map<Entry>> {
    Entry entry{1, 2};
};

int main()
{
    using Own = Map<thrust::pair<int, int>>;
    std::shared_ptr<Own> map = std::make_unique<Own>();
    std::shared_ptr<const Own> none = std::unique_ptr<const Own>();
    printf("%d %d %d %d\n", map->entry.first, map->entry.second, map->shared_from_this() == map,
           !none);
}
