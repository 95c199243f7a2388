// build: c++ -Iinclude -IPROJECT/other
// build: nvcc -Iinclude,PROJECT/other
// was: c++ -IPROJECT/include -IPROJECT/other
// prints: 42 1
#include "answer.h"
#include "config.h"
#include <cstdio>

int main()
{
    std::printf("%d %d\n", ANSWER, CONFIG);
}
