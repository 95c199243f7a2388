// build: c++ -std=c++20
// build: CXX=clang++ c++ -std=c++20
// was: c++ -std=c++17
// prints: 0
#include <cmath>
#include <cstdio>
using namespace std;

float lerp(float a, float b, float t)
{
    return a + t * (b - a);
}

int main()
{
    printf("%g\n", lerp(1e20f, 1.f, 1.f));
}
