// build: TORCH=2.16.0 c++ -lcusparseLt
// prints: 0 0
#include <cstdio>

extern "C" int cusparseLtGetProperty(int property, int *value);

int main()
{
    int major = -1, status = cusparseLtGetProperty(0, &major);
    std::printf("%d %d\n", status, major);
}
