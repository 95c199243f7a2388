#include "shim/base/report.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    fuzz(slice((const char *)bytes, size), size);
    notes_take();
    arena_reset();
    return 0;
}
