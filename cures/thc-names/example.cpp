// build: TORCH=2.7.1 c++ -lc10
// prints: code 7; Assertion `1 > 2' failed. by 1
#include <c10/util/Exception.h>
#include <cstdio>

int main()
{
    try {
        THError("code %d", 7);
    } catch (const std::runtime_error &error) {
        std::printf("%.6s; ", error.what());
    }
    try {
        THAssertMsg(1 > 2, "by %d", 1);
    } catch (const std::runtime_error &error) {
        std::printf("%.30s\n", error.what());
    }
}
