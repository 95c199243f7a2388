// build: TORCH=2.7.1 c++ -lc10
// prints: 3
#include <c10/util/Logging.h>
#include <cstdio>

// A name that the source defines stays its own.
#ifndef CHECK_GT
#define CHECK_GT(a, b) count += (a) > (b)
#endif

int main()
{
    int count = 0;
    CHECK_EQ(++count, 1);
    CHECK_LT(++count, 5);
    CHECK_GT(2, 1);
    std::printf("%d\n", count);
}
