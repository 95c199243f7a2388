/* torch/version.py and TORCH_CUDA_ARCH_LIST. */
#include "shim/pytorch/arch_list.h"
#include "tests/fuzz/fuzz.h"

void fuzz(const char *text, size_t size)
{
    (void)size;
    assert(torch_parse(text).version);
    const char *repaired, *again;
    if (!arch_list_repair(text, NULL, &repaired))
        assert(!arch_list_repair(repaired, NULL, &again));
}
