// build: TORCH=2.16.0 c++ -std=c++20
// was: TORCH=1.13.1 c++ -D_GLIBCXX_USE_CXX11_ABI=0 -include c10/util/variant.h
// prints: 4 1
#include <c10/util/string_view.h>
#include <cstdio>

int main()
{
    c10::string_view word = "four";
    c10::variant<int, float> number = 1.f;
    std::printf("%zu %zu\n", word.size(), number.index());
}
