#include "shim/check/check.h"

static const char *title_of(const Extension *extension)
{
    return trim(CONCAT(extension->package.name, " ", extension->metadata.version));
}

static const char *shown_path(const Extension *extension, const char *path)
{
    const char *inside = after_prefix(path, CONCAT(extension->package.site, "/"));
    return inside ? inside : path;
}

const char *rebuild_code(const Site *site)
{
    return CONCAT("nvcc-shim rebuild", site->is_named ? " --python " : NULL,
                  shell_word(site->python));
}

static bool is_for_other_torch(const Site *site, const char *version)
{
    return version && site->torch &&
           !same(public_version(version), public_version(site->torch->version));
}

/*
 * For a published wheel that is meant for another PyTorch, the installer finds the release that is
 * meant for this one. torchaudio has PyTorch's numbers, and its later releases state no need.
 */
static Strings matching_release(const Site *site, const Extension *extension)
{
    const Metadata *asks = &extension->metadata;
    if (!site->torch || !package_is_prebuilt(&extension->package))
        return (Strings){0};
    const char *name = extension->package.name, *own = public_version(site->torch->version);
    if (same(name, "torchaudio") && is_for_other_torch(site, asks->version))
        return STRINGS("--force-reinstall", "--no-deps", CONCAT(name, "<=", own));
    bool is_for_other = is_for_other_torch(site, asks->torch) ||
                        (asks->oldest_torch && strverscmp(asks->oldest_torch, own) > 0);
    return is_for_other ? STRINGS(name, CONCAT("torch==", own)) : (Strings){0};
}

static Problem *fix_by_rebuild(const Site *site, Extension *extension, Problem *problem)
{
    const Package *package = &extension->package;
    Recipe recipe;
    Strings release = matching_release(site, extension);
    if (release.count && matches_any(problem->id, CAUSED_BY_TORCH))
        return problem_fix(problem, "%s", install_code(site, package, release));
    if (extension->wheel) {
        problem_detail(problem, "SOURCE", "the directory or the git+https address of its source");
        return problem_fix(problem, "%s", build_from_source_code(site, package));
    }
    extension->problem = problem;
    const Problem *obstacle = recipe_for(site, extension, &recipe);
    extension->needs_rebuild = !obstacle;
    if (!obstacle)
        return problem_fix(problem, "%s %s", rebuild_code(site), shell_word(package->name));
    problem_detail(problem, "note", "%s", obstacle->what);
    EXTEND(problem->details, obstacle->details);
    problem->fix = obstacle->fix;
    return problem;
}

static Problem *fix_by_reinstall(const Site *site, Extension *extension, Problem *problem)
{
    const Package *package = &extension->package;
    Origin origin = origin_parse(package_info(package, "direct_url.json"), package->name,
                                 extension->metadata.version);
    if (extension->wheel)
        return problem_fix(problem, "get the wheel again from whoever built it");
    if (origin.kind != FROM_WHEEL && !(origin.kind == FROM_INDEX && package_is_prebuilt(package)))
        return fix_by_rebuild(site, extension, problem);
    /* uv installs links to its cache, which is then damaged too. */
    return problem_fix(problem, "%s",
                       install_code(site, package,
                                    STRINGS("--force-reinstall", "--no-deps", "--no-cache-dir",
                                            origin.requirement)));
}

static Problem *against_pytorch(const Site *site, const Extension *extension, const char *lead)
{
    const Torch *torch = site->torch;
    Abi abi = binary_read(path_join(torch->folder, "lib/libc10.so"), READ_ALL)->abi;
    if (abi && extension->abi && abi != extension->abi)
        return problem_new(
            "cxx-abi", "%s: it was built with the %s C++ ABI, and PyTorch %s has the %s", lead,
            abi == ABI_OLD ? "new" : "old", torch->version, abi == ABI_OLD ? "old one" : "new one");
    bool is_known = is_for_other_torch(site, extension->torch);
    return problem_new("other-pytorch", "%s: it was built for %s, and this is %s", lead,
                       is_known ? CONCAT("PyTorch ", extension->torch) : "another PyTorch",
                       torch->version);
}

static bool is_for_other_cuda(const Site *site, const Extension *extension)
{
    return extension->cuda.major && extension->cuda.major != site->torch->cuda.major;
}

static Problem *other_cuda(const Site *site, const Extension *extension)
{
    const Torch *torch = site->torch;
    return problem_new("other-cuda",
                       "%s does not load: it was built with CUDA %d, and PyTorch %s with %s",
                       title_of(extension), extension->cuda.major, torch->version,
                       torch->cuda.major ? version_text(torch->cuda) : "none");
}

/* These compare their CUDA with PyTorch's when they are imported, even where their files link. */
static bool refuses_pytorchs_cuda(const Site *site, const Extension *extension)
{
    return matches_any(extension->package.name, "torchvision torchaudio") && site->torch &&
           site->torch->cuda.major && is_for_other_cuda(site, extension);
}

static Problem *old_library(const Fault *fault, const char *lead)
{
    const char *library = path_real(fault->library), *name = path_name(fault->library);
    const char *what =
        format("%s: it needs %s, which %s lacks", lead, fault->what, library ? library : name);
    if (matches_any(fault->what, "GLIBCXX_* CXXABI_* GCC_*"))
        return problem_new("old-libstdc++", "%s", what);
    return after_prefix(fault->what, "GLIBC_") ? problem_new("old-glibc", "%s", what)
                                               : problem_new("old-library", "%s", what);
}

static Problem *cause_of(const Site *site, const Extension *extension, const Fault *fault)
{
    const char *lead = CONCAT(title_of(extension), " does not load"), *what = fault->what;
    const Torch *torch = site->torch;
    switch (fault->kind) {
    case DAMAGED:
    case NO_FILE:
        return problem_detail(problem_new("damaged-file", "%s: one of its files is %s", lead,
                                          fault->kind == NO_FILE ? "missing" : "damaged"),
                              "why", "%s", what);
    case OTHER_PROCESSOR:
        return problem_new("other-platform", "%s: it was built for another kind of processor",
                           lead);
    case OTHER_PYTHON:
        return problem_new("other-python", "%s: it was built for Python %.1s.%s", lead, what,
                           what + (*what != 0));
    case NO_PYTHON_SYMBOL:
        return problem_detail(
            problem_new("other-python", "%s: it was built for another Python", lead), "symbol",
            "%s", what);
    case NO_TORCH_SYMBOL:
        return problem_detail(against_pytorch(site, extension, lead), "symbol", "%s", what);
    case NO_TORCH_LIBRARY:
        return problem_new("other-pytorch", "%s: it needs %s, which PyTorch %s%s does not have",
                           lead, what, torch->version,
                           torch->cuda.major ? "" : ", a build without CUDA,");
    case NO_CUDA_LIBRARY:
        if (is_for_other_cuda(site, extension))
            return problem_detail(other_cuda(site, extension), "library", "%s is not found", what);
        /* fall through */
    case NO_LIBRARY:
        return problem_new("missing-library", "%s: the library %s is not found", lead, what);
    case NO_VERSION:
        return old_library(fault, lead);
    default:
        return problem_detail(
            problem_new("undefined-symbol", "%s: it uses a symbol that no library defines", lead),
            "symbol", "%s", what);
    }
}

/* A copy of the library in the environment, or in one of the usual places of CUDA. */
static const char *library_nearby(const Site *site, const char *name)
{
    Strings found = path_expand(path_prefix(site->python), CONCAT("lib/", name));
    EACH (directory, site->sites)
        strings_extend(&found, path_expand(*directory, CONCAT("nvidia/*/lib/", name)));
    if (variable("CUDA_HOME"))
        strings_extend(&found, path_expand(variable("CUDA_HOME"), CONCAT("lib*/", name)));
    return found.at ? found.at[0] : NULL;
}

static Problem *fault_problem(const Site *site, Extension *extension, const Fault *fault)
{
    Problem *problem = cause_of(site, extension, fault);
    problem_detail(problem, "file", "%s", shown_path(extension, fault->file->path));
    if (fault->kind >= NO_FILE)
        return fix_by_reinstall(site, extension, problem);
    const char *copy =
        same(problem->id, "missing-library") ? library_nearby(site, fault->what) : NULL;
    if (copy)
        return problem_fix(problem,
                           "export LD_LIBRARY_PATH=%s\"${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}\"",
                           shell_word(path_parent(copy)));
    if (fault->kind == NO_LIBRARY)
        problem_detail(problem, "or", "install %s, or add its directory to LD_LIBRARY_PATH",
                       fault->what);
    const char *library = same(problem->id, "old-libstdc++") ? path_real(fault->library) : NULL;
    if (library && is_folder(path_join(path_prefix(library), "conda-meta")))
        return problem_fix(problem, "conda install -p %s -c conda-forge libstdcxx",
                           shell_word(path_prefix(library)));
    return fix_by_rebuild(site, extension, problem);
}

static const char *without_digits(const char *path)
{
    return join(split(path, DIGITS), "");
}

/* As libaddon_torch29.so is, for 2.9. */
static bool is_named_for_other_torch(const Site *site, const Binary *file)
{
    const char *name = path_name(file->path);
    Version own = version_at(site->torch ? site->torch->version : NULL);
    return matches_any(name, "*[-_]torch[12][0-9]*") &&
           !matches_any(name, format("*torch%d%d[!0-9]*", own.major, own.minor));
}

/*
 * A package may hold a file for each release of a library, or of Python, and load the one that
 * suits; and it may go on without a back end whose library is not installed.
 */
static const Fault *decisive_fault(const Site *site, Extension *extension, Faults faults)
{
    Faults native =
        FILTER(fault, faults, fault->kind != OTHER_PYTHON && fault->kind != OTHER_PROCESSOR);
    faults = native.count ? native : faults;
    Set working = {0};
    EACH (fault, faults)
        if (!fault->kind)
            set_add(&working, without_digits(fault->file->path));
    const Fault *worst = NULL;
    Strings optional = {0};
    bool has_others = false;
    EACH (fault, faults) {
        bool has_twin = set_has(&working, without_digits(fault->file->path));
        if (!fault->kind || (has_twin && fault->kind != DAMAGED))
            continue;
        if (fault->kind < NO_FILE && is_named_for_other_torch(site, fault->file)) {
            has_others = true;
            continue;
        }
        if (working.items.count && fault->kind == NO_LIBRARY)
            PUSH(optional, fault->what);
        else if (working.items.count && fault->kind == NO_FILE)
            PUSH(optional, shown_path(extension, fault->file->path));
        else if (!worst || fault->kind > worst->kind)
            worst = fault;
    }
    if (!worst && has_others && !working.items.count)
        extension->unchecked = "all its files are named for other releases of PyTorch";
    if (!worst && optional.count)
        PUSH(extension->notes, CONCAT("some of its files do not load, for lack of ",
                                      join(set_of(optional).items, ", ")));
    if (!worst && FIND(fault, faults, fault->needs_driver))
        PUSH(extension->notes, "it loads only where NVIDIA's driver is installed");
    return worst;
}

static Problem *cuda_half_problem(const Site *site, Extension *extension)
{
    bool says_so = FIND(file, extension->files, (*file)->says_no_cuda) ||
                   ends_with(extension->metadata.version, "+cpu");
    if (!says_so || extension->cuda.major || !site->torch || !site->torch->cuda.major)
        return NULL;
    if (site->gpus.count)
        return problem_new("no-cuda-half",
                           "%s was built without its CUDA half, so it runs only on the CPU",
                           title_of(extension));
    PUSH(extension->notes, "it was built without its CUDA half");
    return NULL;
}

/* A package may have a file for one kind of GPU alone, so it is judged by all its code together. */
static Problem *gpu_problem(const Site *site, Extension *extension, Arch gpu)
{
    const char *title = title_of(extension), *name = arch_dotted((Arch){gpu.number});
    Codes codes = extension->gpu.codes;
    Version reads = site->driver_reads;
    if (!codes_serve(codes, gpu.number))
        return problem_new("no-gpu-code", "%s has no code for the %s GPU", title, name);
    if (reads.major && !codes_best_for(codes, CODE_MACHINE, gpu.number) &&
        version_compare(reads, extension->gpu.ptx) < 0)
        return problem_new(
            "ptx-too-new",
            "%s has only PTX for the %s GPU, and it takes a driver for CUDA %s; this "
            "one is for %s",
            title, name, version_text(extension->gpu.ptx), version_text(reads));
    Strings unserved = {0};
    EACH (file, extension->files)
        if ((*file)->gpu.codes.count && !codes_serve((*file)->gpu.codes, gpu.number))
            PUSH(unserved, shown_path(extension, (*file)->path));
    if (unserved.count)
        PUSH(extension->notes, format("the %s GPU has no code in %s", name, join(unserved, ", ")));
    return NULL;
}

static Problem *hardware_problem(const Site *site, Extension *extension)
{
    Version reads = site->driver_reads;
    if (!extension->gpu.codes.count)
        return cuda_half_problem(site, extension);
    /* Where PyTorch needs a newer driver too, that is for `doctor` to say. */
    if (reads.major && extension->cuda.major > reads.major && site->torch &&
        site->torch->cuda.major <= reads.major)
        return problem_new("driver-too-old",
                           "%s was built with CUDA %d, and the driver runs CUDA %s at most",
                           title_of(extension), extension->cuda.major, version_text(reads));
    Problem *problem = FIRST(gpu, site->gpus, gpu_problem(site, extension, *gpu));
    return problem ? problem_detail(problem, "targets", "%s", extension_targets(extension)) : NULL;
}

void extension_judge(Site *site, Extension *extension)
{
    const Fault *fault =
        decisive_fault(site, extension, linking_faults(site, extension, &extension->unchecked));
    Problem *problem = NULL;
    if (fault) {
        problem = fault_problem(site, extension, fault);
    } else if (!site->torch && !extension->wheel) {
        const char *torch =
            CONCAT("torch", extension->torch ? "==" : NULL, public_version(extension->torch));
        problem = problem_new("no-torch", "%s does not load: PyTorch is not installed",
                              title_of(extension));
        problem_fix(problem, "%s", install_code(site, &extension->package, STRINGS(torch)));
    } else if (refuses_pytorchs_cuda(site, extension)) {
        problem = fix_by_rebuild(site, extension, other_cuda(site, extension));
    } else if ((problem = hardware_problem(site, extension))) {
        fix_by_rebuild(site, extension, problem);
    } else if (!extension->unchecked && is_for_other_torch(site, extension->torch)) {
        PUSH(extension->notes,
             format("it links with this PyTorch, but was built for %s", extension->torch));
    }
    extension->problem = problem;
}

Extension *check_package(Site *site, const Package *package)
{
    Extension *extension = extension_of(package, site->sites);
    if (extension)
        extension_judge(site, extension);
    return extension;
}

Extensions check_site(Site *site)
{
    Extensions extensions = {0};
    EACH (package, site->packages)
        PUSH(extensions, check_package(site, package));
    return FILTER(extension, extensions, *extension);
}

Problems problems_of(Extensions extensions)
{
    Problems problems = {0};
    EACH (extension, extensions)
        if ((*extension)->problem)
            PUSH(problems, (*extension)->problem);
    return problems;
}

Problem *check_interrupted(const Site *site)
{
    if (!backups_left(site).count)
        return NULL;
    Problem *problem =
        problem_new("rebuild-interrupted",
                    "a rebuild is running or was cut off, so a package may be half installed");
    return problem_fix(problem, "%s", rebuild_code(site));
}
