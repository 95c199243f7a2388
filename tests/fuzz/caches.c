/* Cache records: whatever is accepted is exactly what would be written. */
#include "shim/base/state.h"
#include "tests/fuzz/fuzz.h"

void fuzz(const char *text, size_t size)
{
    Strings fields = cache_decode(text, size);
    Text record = cache_encode(fields);
    assert(!fields.count || (record.count == size && memcmp(record.at, text, size) == 0));
    fields = split(text, "|");
    record = cache_encode(fields);
    assert(same(join(cache_decode(record.at, record.count), "|"), join(fields, "|")));
}
