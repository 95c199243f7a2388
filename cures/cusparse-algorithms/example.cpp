// build: TORCH=2.7.1 c++
// was: CUDA=11.8 c++ -w
// prints: 0 1 2 3 0 1 2 3 4
#include <cstdio>
#include <cusparse.h>

int main()
{
    cusparseSpMVAlg_t vector[] = {CUSPARSE_MV_ALG_DEFAULT, CUSPARSE_COOMV_ALG, CUSPARSE_CSRMV_ALG1,
                                  CUSPARSE_CSRMV_ALG2};
    cusparseSpMMAlg_t matrix[] = {CUSPARSE_MM_ALG_DEFAULT, CUSPARSE_COOMM_ALG1, CUSPARSE_COOMM_ALG2,
                                  CUSPARSE_COOMM_ALG3, CUSPARSE_CSRMM_ALG1};
    std::printf("%d %d %d %d %d %d %d %d %d\n", vector[0], vector[1], vector[2], vector[3],
                matrix[0], matrix[1], matrix[2], matrix[3], matrix[4]);
}
