// build: c++ -Iinclude
// build: nvcc -Iinclude
// prints: 42
#include "answer.h"
#include <cstdio>

int main()
{
    std::printf("%d\n", ANSWER);
}
