#include "shim/check/check.h"

#include <elf.h>
#include <sys/mman.h>

/* A table need not be aligned in the file, so its entries are copied out. */
#define ENTRIES(type, table) ((VECTOR(type)){copy_of(table), (table).size / sizeof(type)})

/* A damaged table could give every entry one endless name. */
enum { LONGEST_NAME = 4 * KIB };

typedef struct {
    Bytes dynamic, symbols, names, gpu_code, constants;
} Sections;

static void *copy_of(Bytes bytes)
{
    return bytes.size ? memcpy(allocate(bytes.size), bytes.at, bytes.size) : NULL;
}

static bool fits(Bytes file, uint64_t offset, uint64_t size)
{
    return offset <= file.size && size <= file.size - offset;
}

static Bytes part(Bytes file, uint64_t offset, uint64_t size)
{
    return fits(file, offset, size) ? (Bytes){file.at + offset, size} : (Bytes){"", 0};
}

static const char *name_at(Bytes names, uint64_t offset)
{
    if (offset >= names.size)
        return "";
    const char *name = names.at + offset;
    return slice(name, strnlen(name, MIN(names.size - offset, LONGEST_NAME)));
}

static bool holds(Bytes bytes, const char *text)
{
    return bytes.size && memmem(bytes.at, bytes.size, text, strlen(text));
}

static bool starts_with(Bytes names, uint64_t offset, const char *prefix)
{
    return fits(names, offset, strlen(prefix)) &&
           !memcmp(names.at + offset, prefix, strlen(prefix));
}

bool is_torch_symbol(const char *name)
{
    static const char *const others[] = {"aoti_torch_", "torch_", "THP", "_Z16THP",
                                         "_ZN8pybind116detail11type_casterIN2at"};
    static const char *const scopes[] = {"_ZNK", "_ZNR", "_ZNO", "_ZN", "_ZTVN", "_ZTIN", "_ZTHN"};
    static const char *const namespaces[] = {"2at", "3c10", "5torch", "6caffe2", "4c10d"};
    const char *scoped = FIRST(scope, ROWS(scopes), after_prefix(name, *scope));
    return (scoped && FIRST(each, ROWS(namespaces), after_prefix(scoped, *each))) ||
           FIRST(each, ROWS(others), after_prefix(name, *each));
}

static Bytes content(Bytes file, Bytes table, size_t index)
{
    Elf64_Shdr section = {0};
    Bytes entry = part(table, index * sizeof section, sizeof section);
    memcpy(&section, entry.at, entry.size);
    return part(file, section.sh_offset, section.sh_size);
}

/* False when the file ends before one of its parts does, which would crash the loader. */
static bool read_layout(Bytes file, const Elf64_Ehdr *header, Binary *binary, Sections *sections)
{
    Bytes segments = part(file, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr));
    Bytes table = part(file, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr));
    bool is_whole = (segments.size || !header->e_phnum) && (table.size || !header->e_shnum);
    EACH (segment, ENTRIES(Elf64_Phdr, segments)) {
        is_whole &= segment->p_type != PT_LOAD || fits(file, segment->p_offset, segment->p_filesz);
        if (segment->p_type == PT_INTERP && !binary->interpreter)
            binary->interpreter = name_at(file, segment->p_offset);
    }
    Bytes titles = content(file, table, header->e_shstrndx);
    EACH (section, ENTRIES(Elf64_Shdr, table)) {
        Bytes own = part(file, section->sh_offset, section->sh_size);
        if (section->sh_type == SHT_DYNAMIC) {
            sections->dynamic = own;
            sections->names = content(file, table, section->sh_link);
        } else if (section->sh_type == SHT_DYNSYM) {
            sections->symbols = own;
        } else if (starts_with(titles, section->sh_name, ".nv_fatbin")) {
            sections->gpu_code = own;
        } else if (starts_with(titles, section->sh_name, ".rodata")) {
            sections->constants = own;
        }
    }
    return is_whole;
}

static void read_needs(const Sections *sections, Binary *binary)
{
    EACH (entry, ENTRIES(Elf64_Dyn, sections->dynamic))
        if (entry->d_tag == DT_NEEDED)
            PUSH(binary->needed, name_at(sections->names, entry->d_un.d_val));
        else if (entry->d_tag == DT_RPATH || entry->d_tag == DT_RUNPATH)
            binary->run_paths = split(name_at(sections->names, entry->d_un.d_val), ":");
    binary->uses_torch = FIND(name, binary->needed, matches_any(*name, TORCH_LIBRARIES));
}

static void read_rest(const Sections *sections, Binary *binary)
{
    EACH (symbol, ENTRIES(Elf64_Sym, sections->symbols)) {
        const char *name = name_at(sections->names, symbol->st_name);
        if (symbol->st_shndx != SHN_UNDEF)
            PUSH(binary->defined, name);
        if (is_torch_symbol(name) && strstr(name, "St7__cxx11"))
            binary->abi = ABI_CXX11;
        else if (is_torch_symbol(name) && strstr(name, "RKSs") && !binary->abi)
            binary->abi = ABI_OLD;
    }
    for (size_t at = 0; at < sections->names.size;
         at += strnlen(sections->names.at + at, sections->names.size - at) + 1)
        if (starts_with(sections->names, at, "GLIBC"))
            PUSH(binary->versions, name_at(sections->names, at));
    fatbin_read(sections->gpu_code, &binary->gpu);
    static const char *const excuses[] = {"ot compiled with GPU", "ot compiled with CUDA",
                                          "ompiled without CUDA", "ompiled without GPU",
                                          "uilt without CUDA"};
    binary->says_no_cuda = binary->uses_torch && !sections->gpu_code.size &&
                           FIND(text, ROWS(excuses), holds(sections->constants, *text));
}

Binary *binary_parse(Bytes file, Depth depth)
{
    Binary *binary = NEW(Binary);
    Sections sections = {0};
    Elf64_Ehdr header = {0};
    memcpy(&header, file.at, MIN(file.size, sizeof header));
    binary->is_elf = starts_with(file, 0, ELFMAG);
    binary->processor = header.e_machine;
    if (!binary->is_elf) {
        binary->defect = file.size ? "it is not a shared object" : "it is empty";
    } else if (header.e_ident[EI_CLASS] == ELFCLASS32 || header.e_ident[EI_DATA] == ELFDATA2MSB) {
        return binary; /* for a machine that PyTorch does not run on */
    } else if (file.size < sizeof header || !read_layout(file, &header, binary, &sections)) {
        binary->defect = format("it ends after %zu bytes, before its last part", file.size);
    } else if (header.e_type == ET_DYN && header.e_shnum && !sections.names.size) {
        binary->defect = "its table of sections is unreadable";
    }
    if (binary->defect) {
        binary->uses_torch = holds(file, "libc10.so") || holds(file, "libtorch_cpu.so");
        return binary;
    }
    read_needs(&sections, binary);
    if (depth == READ_ALL)
        read_rest(&sections, binary);
    return binary;
}

Binary *binary_read(const char *path, Depth depth)
{
    struct stat status;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    bool is_open = descriptor >= 0 && fstat(descriptor, &status) == 0;
    size_t size = is_open && S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
    char *bytes = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0) : NULL;
    Binary *binary = NEW(Binary);
    if (!is_open || bytes == MAP_FAILED) {
        *binary = (Binary){.defect = CONCAT(strerror(errno)), .is_missing = errno == ENOENT};
    } else if (!bytes) {
        binary = binary_parse((Bytes){"", 0}, depth);
    } else {
        /* A few pages are read of what may be gigabytes. */
        madvise(bytes, size, MADV_RANDOM);
        binary = binary_parse((Bytes){bytes, size}, depth);
        munmap(bytes, size);
    }
    close(descriptor);
    binary->path = path;
    return binary;
}
