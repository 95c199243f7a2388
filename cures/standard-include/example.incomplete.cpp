// build: c++
// build: CXX=clang++ c++
// prints: 42
#include <cstdio>
#include <iosfwd>

int main()
{
    std::ostringstream text;
    text << 42;
    std::puts(text.str().c_str());
}
