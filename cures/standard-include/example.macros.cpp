// build: c++ -DNDEBUG -Werror
// build: CXX=clang++ c++ -DNDEBUG -Werror
// was: c++ -include cstdio -include vector -D_GLIBCXX_ASSERTIONS=1 -include cassert
// prints: 1 1 3
/* The macros that the source sets ahead of its includes hold in the forced headers too. */
#undef NDEBUG
#ifdef _WIN32
#include <windows.h>
#define uint8_t char
#endif
#define _GLIBCXX_ASSERTIONS 1
#ifndef SIZE
#define SIZE 3
#define FIRST_TIME 1
#endif
#include <cstdio>

int main()
{
    int count = 0;
    assert(++count);
    std::printf("%d %d %zu\n", count, FIRST_TIME, std::vector<char>(SIZE).size());
}
