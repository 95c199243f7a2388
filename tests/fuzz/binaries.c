/* Shared objects, and the lists of GPU code in them. */
#include "shim/check/check.h"
#include "tests/fuzz/fuzz.h"

static void check_codes(GpuCode gpu)
{
    EACH (code, gpu.codes)
        assert(code->arch.number > 0 && codes_serve(gpu.codes, code->arch.number) &&
               (code->kind != CODE_PTX || gpu.ptx.major));
}

void fuzz(const char *text, size_t size)
{
    /* Without the NUL, so that a read past the end shows. */
    Bytes file = {memcpy(allocate(size), text, size), size};
    const Binary *all = binary_parse(file, READ_ALL), *needs = binary_parse(file, READ_NEEDS);
    assert(same(all->defect, needs->defect) && all->uses_torch == needs->uses_torch);
    assert(all->is_elf || all->defect);
    check_codes(all->gpu);
    GpuCode gpu = {0};
    fatbin_read(file, &gpu);
    check_codes(gpu);
}
