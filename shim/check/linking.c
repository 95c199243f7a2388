#include "shim/check/check.h"

#define DRIVER_LIBRARIES "libcuda.so* libnvidia-*.so* libnvcuvid.so*"
#define DRIVER_SYMBOLS "cu[A-Z]* cuvid* nvml[A-Z]* NvEnc*"
#define CUDA_LIBRARIES                                                                             \
    "libcudart.so* libcublas*.so* libcudnn*.so* libcufft.so* libcurand.so* libcusolver.so* "       \
    "libcusparse*.so* libnvrtc.so* libnvJitLink.so* libnvToolsExt.so*"

/* The process that an extension is loaded into: Python, after `import torch`. */
typedef struct Base {
    const char *unchecked;
    TraceRequest request; /* with the library whose symbols PyTorch offers to all */
    Trace loaded;
    int processor;
    const char *python_tag; /* such as 311, or NULL */
} Base;

static const Library *library_named(const Trace *trace, const char *name)
{
    return FIND(library, trace->libraries, same(library->name, name));
}

static bool lacks_library(const Trace *trace)
{
    return FIND(library, trace->libraries, !library->path);
}

/* Traces, and searches the directories of those `spares` too that the loader turns out to lack. */
static Trace trace_with(TraceRequest *request, Strings spares)
{
    for (;;) {
        Trace trace = trace_run(*request);
        size_t count = request->directories.count;
        EACH (spare, spares) {
            const Library *library = library_named(&trace, path_name(*spare));
            if (library && !library->path)
                strings_add_once(&request->directories, path_parent(*spare));
        }
        if (request->directories.count == count)
            return trace;
    }
}

static const char *python_tag_of(const char *path)
{
    const char *version = after_marker(path_name(path), ".cpython-");
    return version ? before_any(version, "-") : NULL;
}

/* `import torch` loads some of NVIDIA's libraries by name, and its newer releases all of a list. */
static bool is_preloaded(const char *source, const char *library)
{
    const char *name = CONCAT("\"", stem_of(library), ".so");
    if (after_marker(source, "_preload_cuda_deps()") ||
        after_marker(source, "_preload_cuda_deps(required=False)"))
        return after_marker(source, name);
    return after_marker(
        source, CONCAT("_preload_cuda_deps(\"", path_name(path_prefix(library)), "\", ", name));
}

static Base base_of(const Site *site)
{
    const char *real = path_real(site->python);
    const Binary *python = binary_read(real ? real : site->python, READ_NEEDS);
    /* Any other loader might run the program, and with it the extension's code. */
    if (!python->interpreter || !matches_any(python->interpreter, "/*/ld-linux*"))
        return (Base){format("%s is not a program of the GNU C library", site->python)};
    Strings modules = path_expand(site->torch->folder, "_C.*so"), wheels = {0};
    if (!modules.at)
        return (Base){format("the PyTorch in %s has no compiled module", site->torch->folder)};
    Base base = {.request = {python->interpreter, python->path},
                 .processor = python->processor,
                 .python_tag = python_tag_of(modules.at[0])};
    base.request.files = path_expand(site->torch->folder, "lib/libtorch_global_deps.so");
    TraceRequest request = base.request;
    request.files =
        STRINGS(base.request.files.count ? base.request.files.at[0] : modules.at[0], modules.at[0]);
    /* PyTorch looks for NVIDIA's wheels along the import path when they are not beside it. */
    EACH (directory, site->sites)
        strings_extend(&wheels, path_expand(*directory, "nvidia/*/lib/*.so*"));
    const char *source = file_text(path_join(site->torch->folder, "__init__.py"), MIB);
    EXTEND(request.files, FILTER(library, wheels, is_preloaded(source, *library)));
    base.loaded = trace_with(&request, wheels);
    base.request.directories = request.directories;
    if (base.loaded.failure)
        base.unchecked = CONCAT("PyTorch itself does not load: ", base.loaded.failure);
    return base;
}

/* What a package may load before the file that needs it: its own, and those of what it requires. */
static Strings libraries_at_hand(const Site *site, const Extension *extension)
{
    Strings paths = {0};
    Set required = set_of(extension->metadata.requires);
    strings_extend(&paths, extension->libraries);
    EACH (package, site->packages)
        if (set_has(&required, package->name) && !same(package->name, "torch"))
            strings_extend(&paths, package_libraries(package, site->sites));
    return paths;
}

/* A library that is loaded already is taken by its name, wherever the file's own paths lead. */
static Trace trace_files(const Site *site, const Extension *extension, Faults faults)
{
    const Base *base = site->base;
    TraceRequest request = {base->request.loader, base->request.program, .binds = true};
    Strings files = {0}, spares = {0};
    strings_extend(&request.directories, base->request.directories);
    strings_extend(&files, base->request.files);
    Set needs = set_of(extension_needs(extension));
    EACH (library, base->loaded.libraries)
        if (library->path) {
            PUSH(spares, library->path);
            if (set_has(&needs, library->name) && !matches_any(library->name, "ld-linux* libc.so*"))
                PUSH(files, library->path);
        }
    EACH (fault, faults)
        if (!fault->kind)
            PUSH(files, fault->file->path);
    request.files = files;
    strings_extend(&spares, libraries_at_hand(site, extension));
    return trace_with(&request, spares);
}

static void worsen(Fault *fault, FaultKind kind, const char *what, const char *library)
{
    if (kind > fault->kind)
        *fault = (Fault){kind, fault->file, what, library, fault->needs_driver};
}

static void lack_library(Fault *fault, const char *name)
{
    if (matches_any(name, DRIVER_LIBRARIES))
        fault->needs_driver = true;
    else if (matches_any(name, TORCH_LIBRARIES))
        worsen(fault, NO_TORCH_LIBRARY, name, NULL);
    else
        worsen(fault, matches_any(name, CUDA_LIBRARIES) ? NO_CUDA_LIBRARY : NO_LIBRARY, name, NULL);
}

/*
 * The stamps of the file and of the libraries that come in with it, PyTorch's own apart. Paths
 * would not do, since the loader knows a file by the first of its links that it meets.
 */
static Set files_behind(const Base *base, const Trace *trace, Fault *fault)
{
    Strings paths = STRINGS(fault->file->path);
    Set stamps = set_of(STRINGS(file_stamp(fault->file->path)));
    for (size_t i = 0; i < paths.count; i++)
        EACH (name, binary_read(paths.at[i], READ_NEEDS)->needed) {
            const Library *library = library_named(trace, *name);
            if (!library || library_named(&base->loaded, *name))
                continue;
            if (!library->path)
                lack_library(fault, *name);
            else if (set_add(&stamps, file_stamp(library->path)))
                PUSH(paths, library->path);
        }
    return stamps;
}

static void take_complaint(Fault *fault, const Complaint *complaint, const Set *supplied)
{
    const char *what = complaint->what;
    if (complaint->kind == REFUSED)
        worsen(fault, DAMAGED, what, NULL);
    else if (complaint->kind == LACKS_VERSION)
        worsen(fault, NO_VERSION, what, complaint->library);
    else if (set_has(supplied, what) || (fault->needs_driver && matches_any(what, DRIVER_SYMBOLS)))
        return;
    else if (is_torch_symbol(what))
        worsen(fault, NO_TORCH_SYMBOL, what, NULL);
    else
        worsen(fault, matches_any(what, "Py* _Py*") ? NO_PYTHON_SYMBOL : NO_SYMBOL, what, NULL);
}

/* A package can offer a library's symbols to all, by loading it with RTLD_GLOBAL. */
static Set symbols_at_hand(const Site *site, const Extension *extension, const Trace *trace)
{
    Set lacking = {0}, supplied = {0};
    EACH (complaint, trace->complaints)
        if (complaint->kind == LACKS_SYMBOL && !is_torch_symbol(complaint->what))
            set_add(&lacking, complaint->what);
    if (lacking.items.count && !lacks_library(trace))
        EACH (path, libraries_at_hand(site, extension))
            if (after_prefix(path_name(*path), "lib"))
                EACH (name, binary_read(*path, READ_ALL)->defined)
                    if (set_has(&lacking, *name))
                        set_add(&supplied, *name);
    return supplied;
}

static Fault plain_fault(const Base *base, const Extension *extension, const Binary *file)
{
    /* A wheel for every Python loads its files by their paths, whatever their names say. */
    const char *tag =
        strstr(join(extension->tags, " "), "-abi3-") ? NULL : python_tag_of(file->path);
    if (file->defect)
        return (Fault){file->is_missing ? NO_FILE : DAMAGED, file, file->defect};
    if (base->processor && file->processor != base->processor)
        return (Fault){OTHER_PROCESSOR, file};
    if (tag && base->python_tag && !same(tag, base->python_tag))
        return (Fault){OTHER_PYTHON, file, tag};
    return (Fault){LOADS, file};
}

Faults linking_faults(Site *site, const Extension *extension, const char **unchecked)
{
    if (!site->base) {
        site->base = NEW(Base);
        *site->base = site->torch ? base_of(site) : (Base){"PyTorch is not installed"};
    }
    Faults faults = {0};
    EACH (file, extension->files)
        PUSH(faults, plain_fault(site->base, extension, *file));
    *unchecked = site->base->unchecked;
    if (*unchecked || !FIND(fault, faults, !fault->kind) ||
        FIND(fault, faults, fault->kind == DAMAGED))
        return faults;
    Trace trace = trace_files(site, extension, faults);
    if (trace.could_not_ask) {
        *unchecked = CONCAT("the loader failed: ", trace.failure);
        return faults;
    }
    Set supplied = symbols_at_hand(site, extension, &trace);
    EACH (complaint, trace.complaints)
        complaint->file = file_stamp(complaint->file);
    EACH (fault, faults) {
        if (fault->kind)
            continue;
        if (trace.failure)
            worsen(fault, DAMAGED,
                   CONCAT("the loader fails on it or on one beside it: ", trace.failure), NULL);
        Set files = files_behind(site->base, &trace, fault);
        EACH (complaint, trace.complaints)
            if (set_has(&files, complaint->file))
                take_complaint(fault, complaint, &supplied);
    }
    return faults;
}
