// build: TORCH=2.7.1 c++
// prints: 3
#include <c10/macros/Macros.h>
#include <cstdio>

int main()
{
    std::printf("%d\n", at::ceil_div(9, 4));
}
