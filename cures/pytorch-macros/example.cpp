// build: TORCH=2.7.1 c++ -lc10
// prints: 3 is even; no item 7
#include <c10/util/Exception.h>
#include <cstdio>

int main()
{
    try {
        AT_CHECK(true, "never");
        AT_CHECK(3 % 2 == 0, 3, " is even");
    } catch (const c10::Error &error) {
        std::printf("%s; ", error.msg().c_str());
    }
    try {
        AT_INDEX_ERROR("no item ", 7);
    } catch (const c10::IndexError &error) {
        std::puts(error.msg().c_str());
    }
}
