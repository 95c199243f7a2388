// build: TORCH=2.16.0 c++ -lnvToolsExt -ldl
// prints: 3
#include <cstdio>

int main()
{
    std::puts("3");
}
