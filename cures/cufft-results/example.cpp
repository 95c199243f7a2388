// build: TORCH=2.16.0 c++
// was: TORCH=2.7.1 c++
// prints: parse 10 15
#include <cstdio>
#include <cufft.h>

const char *name(cufftResult status)
{
    switch (status) {
    case CUFFT_PARSE_ERROR:
        return "parse";
    default:
        return "other";
    }
}

int main()
{
    std::printf("%s %d %d\n", name(cufftResult(12)), CUFFT_INCOMPLETE_PARAMETER_LIST,
                CUFFT_LICENSE_ERROR);
}
