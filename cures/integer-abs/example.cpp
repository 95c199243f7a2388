// build: AFTER=standard-include c++
// was: c++ -include cmath
// prints: 2 1
#include <cstdio>

int main()
{
    std::printf("%g %g\n", std::sqrt(4.), double(abs(-1.5)));
}
