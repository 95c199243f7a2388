// build: TORCH=2.7.1 c++
// prints: 2 3 12
#include <cstdio>

int main()
{
    std::printf("%d %ld %d\n", THCCeilDiv(8, 4), THCCeilDiv<long>(9, 4), THCRoundUp(9, 4));
}
