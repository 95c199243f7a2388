#include "shim/check/check.h"

/* NVIDIA does not publish this layout. The tests compare what is read with cuobjdump's list. */
typedef struct {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t size;
} Container;

typedef struct {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t size;
    uint32_t unused[2];
    uint16_t minor, major; /* of the PTX language */
    uint32_t arch, name[2];
    uint64_t flags;
} Image;

#define CONTAINER_MAGIC 0xba55ed50
enum { IMAGE_PTX = 1, IMAGE_MACHINE = 2, FLAG_A = 1 << 20, FLAG_F = 1 << 21, LAST_ARCH = 999 };

/* PTX 7.N came with CUDA 11.N, 8.N with 12.N and 9.N with 13.N, but 12.6 brought none. */
static Version release_of_ptx(int major, int minor)
{
    return (Version){major + 4, major < 7 ? 0 : minor + (major == 8 && minor > 5)};
}

static void add_code(GpuCode *gpu, Code code, Version ptx)
{
    if (!codes_have(gpu->codes, code))
        PUSH(gpu->codes, code);
    if (code.kind == CODE_PTX && (!gpu->ptx.major || version_compare(ptx, gpu->ptx) < 0))
        gpu->ptx = ptx;
}

void gpu_code_add(GpuCode *code, GpuCode more)
{
    EACH (each, more.codes)
        add_code(code, *each, more.ptx);
}

/* Moves past a header and what it heads. False when they do not fit. */
static bool skip(Bytes *rest, size_t header_size, uint64_t size)
{
    if (header_size > rest->size || size > rest->size - header_size)
        return false;
    *rest = (Bytes){rest->at + header_size + size, rest->size - header_size - size};
    return true;
}

static void read_images(Bytes rest, GpuCode *gpu)
{
    for (Image image; rest.size >= sizeof image;) {
        memcpy(&image, rest.at, sizeof image);
        if (image.header_size < sizeof image || !skip(&rest, image.header_size, image.size))
            return;
        if ((image.kind != IMAGE_PTX && image.kind != IMAGE_MACHINE) || !image.arch ||
            image.arch > LAST_ARCH)
            continue;
        Arch arch = {(int)image.arch,
                     (char)(image.flags & FLAG_A ? 'a' : (image.flags & FLAG_F ? 'f' : 0))};
        add_code(gpu, (Code){image.kind == IMAGE_PTX ? CODE_PTX : CODE_MACHINE, arch, arch},
                 release_of_ptx(image.major, image.minor));
    }
}

void fatbin_read(Bytes section, GpuCode *code)
{
    for (Container container; section.size >= sizeof container;) {
        memcpy(&container, section.at, sizeof container);
        const char *start = section.at;
        if (!*start) /* the linker's padding */
            skip(&section, 1, 0);
        else if (container.magic == CONTAINER_MAGIC && container.header_size >= sizeof container &&
                 skip(&section, container.header_size, container.size))
            read_images((Bytes){start + container.header_size, container.size}, code);
        else
            return;
    }
}
