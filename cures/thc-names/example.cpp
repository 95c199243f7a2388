// build: TORCH=2.7.1 c++ -lc10
// prints: code 7
#include <c10/util/Exception.h>
#include <cstdio>

int main()
{
    try {
        THError("code %d", 7);
    } catch (const c10::Error &error) {
        std::printf("%.6s\n", error.msg().c_str());
    }
}
