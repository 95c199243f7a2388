/* NVIDIA's manifests and their index. */
#include "shim/fetch/fetching.h"
#include "tests/fuzz/fuzz.h"

void fuzz(const char *text, size_t size)
{
    const char *name = manifest_name_in_index(text, (Version){12, ANY_MINOR});
    assert(!name || !strchr(name, '/'));
    Downloads downloads = {0};
    if (!manifest_read(text, (Version){12, 6}, parts_up_to(size % 2 ? PART_CORE : PART_EXTRA),
                       PLATFORM_X86, &downloads))
        EACH (download, downloads)
            assert(*download->path != '/' && !strstr(download->path, "..") && download->size > 0);
}
