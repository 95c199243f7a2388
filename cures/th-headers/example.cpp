// build: TORCH=2.7.1 c++ -ltorch_cpu -lc10
// prints: 23 34 31 46; 19 43; 11; 23 47; invalid argument 1: 5 of 4
#include <TH/TH.h>

int main()
{
    // By columns, with a gap in a: [1 3; 2 4] and [5 7; 6 8].
    float a[] = {1, 2, -1, 3, 4, -1}, b[] = {5, 6, 7, 8}, c[] = {NAN, NAN, NAN, NAN};
    THFloatBlas_gemm('n', 'n', 2, 2, 2, 1, a, 3, b, 2, 0, c, 2);
    printf("%g %g %g %g; ", c[0], c[1], c[2], c[3]);
    float y[] = {1, 2};
    THFloatBlas_gemv('t', 2, 2, 1, a, 3, b, 1, 2, y, 1);
    printf("%g %g; ", y[0], y[1]);
    double row[] = {1, 2}, column[] = {3, 4}, product = 0;
    THDoubleBlas_gemm('t', 'n', 1, 1, 2, 1, row, 0, column, 0, 0, &product, 0);
    printf("%g; ", product);
    float kept[] = {23, 47};
    THFloatBlas_gemv('n', 2, 0, 1, a, 3, b, 1, 0, kept, 1);
    printf("%g %g; ", kept[0], kept[1]);
    try {
        AT_CHECK(product > 0);
        THArgCheck(5 < 4, 1, "%d of %d", 5, 4);
    } catch (const std::runtime_error &error) {
        printf("%.26s\n", error.what());
    }
}
