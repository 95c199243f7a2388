#include "shim/check/check.h"

/* A wheel may bring copies of these, whose code for every GPU says nothing about its own. */
#define NVIDIA_LIBRARIES                                                                           \
    "libcublas* libcudnn* libcufft* libcurand* libcusolver* libcusparse* libcutensor* libnccl* "   \
    "libnpp* libnv*"

/* Some packages have linker scripts and other text under such names. */
static bool was_binary(const Binary *file)
{
    return file->is_elf || file->is_missing ||
           matches_any(path_name(file->path), "*.cpython-*.so *.abi3.so _*.so");
}

static void add_facts(Extension *extension, const Binary *file)
{
    gpu_code_add(&extension->gpu, file->gpu);
    extension->abi = MAX(extension->abi, file->abi);
    EACH (name, file->needed) {
        int major = after_prefix(*name, "libcudart") ? number_after(*name, ".so.") : 0;
        if (major > 0 && (!extension->cuda.major || major < extension->cuda.major))
            extension->cuda = (Version){major, ANY_MINOR};
    }
}

Extension *extension_of(const Package *package, Strings sites)
{
    if (same(package->name, "torch"))
        return NULL;
    Strings libraries = package_libraries(package, sites);
    /* Then it has a PyTorch of its own. */
    if (FIND(path, libraries, same(path_name(*path), "libc10.so")))
        return NULL;
    Binaries all = {0};
    EACH (path, libraries)
        PUSH(all, binary_read(*path, READ_NEEDS));
    bool uses_torch = FIND(file, all, (*file)->uses_torch);
    if (!uses_torch && !FIND(file, all, (*file)->defect && was_binary(*file)))
        return NULL;
    Extension *extension = NEW(Extension);
    *extension = (Extension){*package, package_metadata(package), .libraries = libraries};
    if (!uses_torch && !strings_have(extension->metadata.requires, "torch"))
        return NULL;
    EACH (each, all) {
        if (!(*each)->uses_torch && matches_any(path_name((*each)->path), NVIDIA_LIBRARIES))
            continue;
        Binary *file = binary_read((*each)->path, READ_ALL);
        add_facts(extension, file);
        if (file->uses_torch || (file->defect && was_binary(file)))
            PUSH(extension->files, file);
    }
    if (!extension->files.at)
        return NULL;
    if (!extension->cuda.major && extension->gpu.ptx.major)
        extension->cuda = (Version){extension->gpu.ptx.major, ANY_MINOR};
    EACH (line, split(package_info(package, "WHEEL"), "\r\n"))
        if (after_prefix(*line, "Tag: "))
            PUSH(extension->tags, after_prefix(*line, "Tag: "));
    extension->line = stored_line_load(extension->files.at[0]->path);
    extension->torch = *extension->line.torch ? extension->line.torch : extension->metadata.torch;
    return extension;
}

Strings extension_needs(const Extension *extension)
{
    Set known = {0};
    EACH (path, extension->libraries)
        set_add(&known, path_name(*path));
    Strings needs = {0};
    EACH (file, extension->files)
        strings_extend(&needs, FILTER(name, (*file)->needed, set_add(&known, *name)));
    return needs;
}

const char *extension_needs_version(const Extension *extension, const char *prefix)
{
    const char *newest = NULL;
    EACH (file, extension->files)
        EACH (name, (*file)->versions) {
            const char *version = after_prefix(*name, prefix);
            if (version && isdigit((unsigned char)*version) &&
                (!newest || strverscmp(version, newest) > 0))
                newest = version;
        }
    return newest;
}

static int by_number(const void *a, const void *b)
{
    const Arch *first = a, *second = b;
    return first->number != second->number ? first->number - second->number
                                           : first->suffix - second->suffix;
}

const char *extension_targets(const Extension *extension)
{
    Archs archs = {0};
    EACH (code, extension->gpu.codes) {
        Arch *known = FIND(arch, archs, arch_same(*arch, code->arch));
        if (known)
            known->ptx = true;
        else
            PUSH(archs, {code->arch.number, code->arch.suffix, code->kind == CODE_PTX});
    }
    if (archs.at)
        qsort(archs.at, archs.count, sizeof *archs.at, by_number);
    return archs_text(archs, " ");
}
