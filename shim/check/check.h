/* Installed extensions: what they were built for, whether they load, and how to build them again.
 */
#pragma once

#include "shim/pytorch/pytorch.h"
#include "shim/rewrite/rewrite.h"

typedef struct {
    const char *at;
    size_t size;
} Bytes;

/* fatbin.c. The list of images in a .nv_fatbin section. */
typedef struct {
    Codes codes;
    Version ptx; /* the first CUDA release whose driver reads some of the PTX */
} GpuCode;

/* Adds what the section holds. It ends quietly at anything that it does not know. */
void fatbin_read(Bytes section, GpuCode *code);
void gpu_code_add(GpuCode *code, GpuCode more);

/* binary.c. What a shared object says about itself. Whether it links is for the loader to say. */
#define TORCH_LIBRARIES                                                                            \
    "libc10*.so libtorch.so libtorch_cpu.so libtorch_cuda*.so libtorch_python.so"

/* The layout of std::string in PyTorch's functions, by _GLIBCXX_USE_CXX11_ABI. */
typedef enum { ABI_UNKNOWN, ABI_OLD, ABI_CXX11 } Abi;
typedef enum { READ_NEEDS, READ_ALL } Depth;

typedef struct {
    const char *path;
    const char *defect; /* why it cannot be read, or NULL */
    bool is_elf, is_missing, uses_torch;
    int processor;
    const char *interpreter; /* of a program; else NULL */
    Strings needed, run_paths;
    /* With READ_ALL. */
    Strings defined;
    Strings versions; /* such as GLIBC_2.28 */
    Abi abi;
    GpuCode gpu;
    bool says_no_cuda; /* it holds a message that it was compiled without CUDA */
} Binary;

typedef VECTOR(Binary *) Binaries;

Binary *binary_parse(Bytes file, Depth depth);
Binary *binary_read(const char *path, Depth depth);
bool is_torch_symbol(const char *name);

/* trace.c. Asks the system's loader, as `ldd -r` does. It runs no code of what it maps. */
typedef struct {
    const char *name, *path; /* no path when it was not found */
} Library;

typedef enum { LACKS_SYMBOL, LACKS_VERSION, REFUSED } ComplaintKind;

typedef struct {
    ComplaintKind kind;
    const char *file, *what;
    const char *library; /* that lacks the version */
} Complaint;

typedef struct {
    VECTOR(Library) libraries;
    VECTOR(Complaint) complaints;
    const char *failure; /* why the loader gave up, or NULL */
    bool could_not_ask;  /* which says nothing about the files */
} Trace;

typedef struct {
    const char *loader, *program;
    Strings files;       /* to load into the program */
    Strings directories; /* to search after those of LD_LIBRARY_PATH */
    bool binds;          /* looks up every symbol, which takes a tenth of a second with PyTorch */
} TraceRequest;

Trace trace_run(TraceRequest request);
Trace trace_parse(const char *output);

/* package.c. The packages of a Python environment, from the installers' own records. */
typedef struct {
    const char *name; /* in its normal form */
    const char *site; /* the directory on the import path */
    const char *info; /* its .dist-info or .egg-info */
} Package;

typedef VECTOR(Package) Packages;

typedef struct {
    const char *version;      /* "" when it states none */
    Strings requires;         /* names */
    const char *torch;        /* the one release that it asks for, or NULL */
    const char *oldest_torch; /* that it takes, or NULL */
} Metadata;

/* Also those that an earlier one of the same name hides. */
Packages packages_in(Strings sites);
const Package *package_named(Packages packages, const char *name);
/* A file in its `info`; "" when there is none. */
const char *package_info(const Package *package, const char *name);
Metadata package_metadata(const Package *package);
Metadata metadata_parse(const char *text);
/* Whether its publisher built it, for any Linux. */
bool package_is_prebuilt(const Package *package);
/* Without a local part such as +cu126. */
const char *public_version(const char *version);

/* contents.c. The files of a package. */
/* The paths in the text of a RECORD that hold `part`. */
Strings record_paths(const char *text, const char *part);
/* All that the installer wrote. */
Strings package_files(const Package *package);
/* Its shared objects, with those that an editable install keeps among its sources. */
Strings package_libraries(const Package *package, Strings sites);

/* origin.c. Where a package came from, and the line that installed it. */
typedef enum { FROM_INDEX, FROM_URL, FROM_PATH, FROM_WHEEL } SourceKind;

typedef struct {
    SourceKind kind;
    const char *place;       /* a path or URL, unless it came from an index */
    const char *requirement; /* for an installer */
    bool is_editable;
} Origin;

/* From the text of direct_url.json, which is "" for a package from an index. */
Origin origin_parse(const char *text, const char *name, const char *version);

typedef struct {
    const char *torch;     /* that it was built with, or "" */
    const char *directory; /* in which the line ran, or "" */
    Strings variables;     /* NAME=value, for those that look like switches of a build */
    Strings options;       /* the installer's, where they choose the source or change the build */
} StoredLine;

/* `words` are a command that this process was asked to run. */
StoredLine stored_line_of(Strings words);
/* It is stored for one build of `binary`, privately and with secrets masked. */
void stored_line_save(const char *binary, StoredLine line);
StoredLine stored_line_load(const char *binary);

/* site.c. A Python environment, and the machine that its extensions must run on. */
typedef struct {
    const char *python;
    bool is_named; /* so that a fix must name it too */
    Strings sites;
    Packages packages;
    const Torch *torch; /* may be NULL */
    Archs gpus;
    Version driver_reads; /* none when unknown */
    struct Base *base;    /* what linking.c has learnt of Python and PyTorch */
} Site;

/* The GPUs are those of the machine if it has any, and else those of the `gpus` setting. */
Site site_of(const char *python, const Settings *settings, const Machine *machine);

/* extension.c. A package with a shared object that uses PyTorch, and what it was built for. */
typedef struct {
    Package package;
    Metadata metadata;
    const char *wheel; /* that it was unpacked from, or NULL */
    Binaries files;    /* that use PyTorch, or may have before they were damaged */
    Strings libraries; /* all of its shared objects */
    Strings tags;      /* of the wheel that it came in */
    StoredLine line;
    const char *torch; /* NULL when neither its metadata nor its install line tells */
    Version cuda;      /* the oldest, where it has files for several */
    Abi abi;
    GpuCode gpu;

    /* From extension_judge. */
    Problem *problem;
    bool needs_rebuild;    /* the fix is `nvcc-shim rebuild` */
    const char *unchecked; /* why it is not known whether it loads, or NULL */
    Strings notes;
} Extension;

typedef VECTOR(Extension *) Extensions;

/* NULL for any other package. */
Extension *extension_of(const Package *package, Strings sites);
/* The libraries that it needs and does not bring. */
Strings extension_needs(const Extension *extension);
/* The newest symbol version with that prefix that it needs, such as "2.28"; or NULL. */
const char *extension_needs_version(const Extension *extension, const char *prefix);
/* "8.0 9.0+PTX"; "" when it has no GPU code. */
const char *extension_targets(const Extension *extension);

/* linking.c. What keeps each file of an extension from loading after `import torch`. */
/* From the least to the most telling: a file that has several gets the last. */
typedef enum {
    LOADS,
    NO_SYMBOL,
    NO_PYTHON_SYMBOL,
    NO_VERSION,
    NO_LIBRARY,
    NO_CUDA_LIBRARY,
    NO_TORCH_LIBRARY,
    NO_TORCH_SYMBOL,
    OTHER_PYTHON,
    OTHER_PROCESSOR,
    NO_FILE,
    DAMAGED
} FaultKind;

typedef struct {
    FaultKind kind;
    const Binary *file;
    const char *what;    /* the symbol, library, version or defect */
    const char *library; /* that lacks the version */
    bool needs_driver;   /* and none is installed, which is not held against it */
} Fault;

typedef VECTOR(Fault) Faults;

/* One for each of its files. `*unchecked` is set when the loader cannot be asked. */
Faults linking_faults(Site *site, const Extension *extension, const char **unchecked);

/* recipe.c. The installer's lines: the one that builds a package again, and those to paste. */
typedef struct {
    Strings words;
    const char *directory; /* to run it in, or NULL */
    bool is_from_index;
} Recipe;

/* A problem says why it cannot be built again unaided, and what to type. */
Problem *recipe_for(const Site *site, const Extension *extension, Recipe *recipe);
/* Shell code that installs with the package's own installer. */
const char *install_code(const Site *site, const Package *package, Strings arguments);
/* Shell code that builds it from a source that the user has to name. */
const char *build_from_source_code(const Site *site, const Package *package);

/* backup.c. Keeps an install whole while an installer replaces it. */
typedef struct {
    const char *directory;
    pid_t guard; /* restores it if this process dies */
    int lifeline;
} Backup;

/* Held until the process ends. */
Problem *backup_lock(const Site *site);
Problem *backup_begin(const Extension *extension, Backup *backup);
/* Puts the old install back, unless the new one is to stay. */
Problem *backup_end(Backup *backup, bool keep_new);
/* The backups that outlived both their `rebuild` and its guard, as in a power cut. */
Strings backups_left(const Site *site);
Problem *backup_restore(const char *directory);

/* verdict.c. From faults and GPUs to one problem, with its cause and its fix. */
typedef VECTOR(const Problem *) Problems;

/* What a change of PyTorch, and of the libraries that come with it, can cause. */
#define CAUSED_BY_TORCH "other-pytorch cxx-abi other-cuda missing-library no-torch"

void extension_judge(Site *site, Extension *extension);
/* Judged; NULL when the package is no extension. */
Extension *check_package(Site *site, const Package *package);
Extensions check_site(Site *site);
Problems problems_of(Extensions extensions);
/* `nvcc-shim rebuild` for this environment. */
const char *rebuild_code(const Site *site);
/* NULL unless a `rebuild` has left the environment half changed. */
Problem *check_interrupted(const Site *site);

/* wheel.c. A wheel that is not installed. */
/* Judges it as if it were installed in `site`. `*extension` is NULL when it holds none. */
Problem *check_wheel(Site *site, const char *path, Extension **extension);

/* watch.c. For `run`: what an install line has done to an environment. */
typedef struct {
    const char *python;
    Set packages; /* each with a stamp */
    const char *torch;
} Snapshot;

/* Reads only directories. `python` may be NULL, or belong to an environment yet to be made. */
Snapshot snapshot_take(const char *python);
/*
 * One problem for each extension that has been installed since and does not work, or that does not
 * load with a PyTorch that has changed since. `line` is the user's command, which is stored for the
 * extensions that it built. With nothing installed since, this costs as much as the snapshot did.
 */
Problems snapshot_check(const Snapshot *before, Strings line, const Settings *settings);
