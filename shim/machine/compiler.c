#include "shim/machine/compiler.h"

#include "shim/base/child.h"
#include "shim/base/file.h"
#include "shim/base/path.h"
#include "shim/base/self.h"
#include "shim/base/state.h"

enum { OLDEST_GCC = 5, OLDEST_FOR_PYTORCH = 9 };

/* Pairs that pass the toolkit's own check and then fail in any real code. */
static const struct {
    Version first_cuda, last_cuda;
    int gcc;
    const char *symptom;
} broken_pairs[] = {
    {{11, 4}, {11, 5}, 11, "it cannot parse that gcc's <functional>"},
};

static const Version glibc_with_cospi = {2, 41};

static const char *const other_compilers[] = {"__NVCOMPILER", "__PGI", "__INTEL_COMPILER",
                                              "__INTEL_LLVM_COMPILER", "__ibmxl__"};
static const char *const machines[] = {"__x86_64__", "__aarch64__", "__powerpc64__", "__arm__"};

#if defined(__aarch64__)
#define THIS_MACHINE "__aarch64__"
#else
#define THIS_MACHINE "__x86_64__"
#endif

static int macro(const char *macros, const char *name)
{
    const char *value = after_marker(macros, CONCAT("#define ", name, " "));
    return value ? take_number(&value) : -1;
}

Compiler compiler_parse(const char *macros)
{
    Compiler compiler = {.family = "other", .machine = ""};
    if (macro(macros, "__GLIBC__") > 0)
        compiler.glibc = (Version){macro(macros, "__GLIBC__"), macro(macros, "__GLIBC_MINOR__")};
    for (size_t i = 0; i < LENGTH(machines); i++)
        if (macro(macros, machines[i]) > 0)
            compiler.machine = machines[i];
    for (size_t i = 0; i < LENGTH(other_compilers); i++)
        if (macro(macros, other_compilers[i]) >= 0)
            return compiler;
    Version clang = {macro(macros, "__clang_major__"), macro(macros, "__clang_minor__")};
    Version gcc = {macro(macros, "__GNUC__"), macro(macros, "__GNUC_MINOR__")};
    if (clang.major > 0 || gcc.major > 0) {
        compiler.family = clang.major > 0 ? "clang" : "gcc";
        compiler.version = clang.major > 0 ? clang : gcc;
    }
    return compiler;
}

static const char *renamed(const char *program, const char *from, const char *to)
{
    const char *name = path_name(program);
    return strstr(name, from) ? path_join(path_parent(program), replace_all(name, from, to)) : NULL;
}

/* Installing g++ gives gcc its C++ front end, and upgrading glibc its headers, both unseen. */
static const char *stamp_of(const char *program, const char *family)
{
    const char *other =
        same(family, "none") ? renamed(program, "gcc", "g++") : "/usr/include/features.h";
    return CONCAT(file_stamp(program), other ? file_stamp(other) : "");
}

static Compiler *compiler_at(const char *program)
{
    const char *name = CONCAT("compiler-", digest(STRINGS(program)));
    Compiler *compiler = NEW(Compiler);
    Strings fields = cache_load(name);
    if (fields.count == 5 && same(fields.at[0], stamp_of(program, fields.at[1]))) {
        *compiler = (Compiler){program, fields.at[1], fields.at[2], version_at(fields.at[3]),
                               version_at(fields.at[4])};
        return compiler;
    }
    Outcome answer =
        child_probe(STRINGS(program, "-x", "c++", "-dM", "-E", "-include", "cstddef", "/dev/null"),
                    (Strings){0});
    *compiler = compiler_parse(answer.text);
    compiler->program = program;
    if (!answer.succeeded)
        compiler->family = answer.timed_out ? "other" : "none";
    /* Any other failure may pass, as when a wrapper's compiler is installed. */
    if (answer.succeeded || strstr(answer.text, "cc1plus"))
        cache_store(name, STRINGS(stamp_of(program, compiler->family), compiler->family,
                                  compiler->machine, version_text(compiler->version),
                                  version_text(compiler->glibc)));
    return compiler;
}

/* A cache's link says nothing about the compiler behind it. */
static Compiler *first_in(Strings folders, const char *name)
{
    EACH (folder, folders) {
        const char *program = path_join(*folder, name);
        if (is_program(program) && !is_compiler_cache(program))
            return compiler_at(path_absolute(program));
    }
    return NULL;
}

Compiler *compiler_named(const char *name)
{
    if (!strchr(name, '/') || is_compiler_cache(name))
        return first_in(path_folders(), path_name(name));
    const char *program = find_program(is_folder(name) ? path_join(name, "gcc") : name);
    return program ? compiler_at(program) : NULL;
}

Compiler *compiler_default(const Toolkit *toolkit, bool through_view)
{
    Strings folders = {0};
    if (!through_view || toolkit->layout->in_system_folders)
        PUSH(folders, path_parent(toolkit->nvcc));
    strings_extend(&folders, path_folders());
    return first_in(folders, "gcc");
}

bool compiler_works(const Compiler *compiler)
{
    return !same(compiler->family, "none");
}

static const char *known_fault(int gcc, const Toolkit *toolkit)
{
    for (size_t i = 0; i < LENGTH(broken_pairs); i++)
        if (broken_pairs[i].gcc == gcc &&
            version_compare(toolkit->version, broken_pairs[i].first_cuda) >= 0 &&
            version_compare(toolkit->version, broken_pairs[i].last_cuda) <= 0)
            return broken_pairs[i].symptom;
    return NULL;
}

const char *compiler_objection(const Compiler *compiler, const Toolkit *toolkit)
{
    if (!compiler_works(compiler))
        return format("%s cannot compile C++", compiler->program);
    bool is_gcc = same(compiler->family, "gcc");
    int major = compiler->version.major;
    int newest = is_gcc ? toolkit->newest_gcc : toolkit->newest_clang;
    if (newest && major > newest)
        return format("CUDA %s takes %s %d at most, and %s is %s", version_text(toolkit->version),
                      compiler->family, newest, compiler->program, version_text(compiler->version));
    if (toolkit->needs_old_glibc && version_compare(compiler->glibc, glibc_with_cospi) >= 0)
        return format("CUDA %s cannot read the headers of glibc %s, which %s uses",
                      version_text(toolkit->version), version_text(compiler->glibc),
                      compiler->program);
    const char *fault = is_gcc ? known_fault(major, toolkit) : NULL;
    return fault ? format("CUDA %s is broken with gcc %d: %s", version_text(toolkit->version),
                          major, fault)
                 : NULL;
}

static Strings installed_drivers(const Toolkit *toolkit)
{
    Strings folders = path_folders(), programs = {0};
    strings_add_once(&folders, path_join(toolkit->root, "bin"));
    strings_extend(&folders, path_expand("/opt/rh", "*toolset-*/root/usr/bin"));
    const char *fetched = state_path(FETCHED_COMPILERS);
    if (fetched)
        strings_extend(&folders, path_expand(fetched, "*/bin"));
    EACH (folder, folders) {
        Strings found = **folder == '/' ? path_expand(*folder, "*g++*") : (Strings){0};
        EACH (program, found)
            if (matches_any(path_name(*program), "g++ g++-[0-9]* g++[0-9]* *-conda*-g++ clang++ "
                                                 "clang++-[0-9]*") &&
                is_program(*program) && !is_compiler_cache(*program))
                PUSH(programs, *program);
    }
    return programs;
}

/* gcc ahead of clang, since PyTorch is built with it, and then the newest. */
static int merit(const Compiler *compiler)
{
    return compiler->version.major + (same(compiler->family, "gcc") ? 1000 : 0);
}

Compiler *compiler_suited(const Toolkit *toolkit, const Compiler *like)
{
    const char *machine = like && *like->machine ? like->machine : THIS_MACHINE;
    Compiler *best = NULL;
    Strings programs = installed_drivers(toolkit);
    EACH (program, programs) {
        Compiler *compiler = compiler_at(*program);
        if (compiler->version.major >= OLDEST_GCC && !compiler_objection(compiler, toolkit) &&
            (!*compiler->machine || same(compiler->machine, machine)) &&
            (!best || merit(compiler) > merit(best)))
            best = compiler;
    }
    return best;
}

static const char *driver(const Compiler *compiler, bool for_cxx)
{
    static const char *const names[][2] = {{"clang", "clang++"}, {"gcc", "g++"}};
    bool is_cxx = strstr(path_name(compiler->program), "++");
    for (size_t i = 0; is_cxx != for_cxx && i < LENGTH(names); i++) {
        const char *program = renamed(compiler->program, names[i][is_cxx], names[i][for_cxx]);
        if (program && is_program(program))
            return program;
    }
    return compiler->program;
}

const char *compiler_c_driver(const Compiler *compiler)
{
    return driver(compiler, false);
}

const char *compiler_cxx_driver(const Compiler *compiler)
{
    return driver(compiler, true);
}

const char *compiler_title(const Compiler *compiler)
{
    if (!compiler->version.major)
        return compiler->program;
    return CONCAT(compiler->family, " ", version_text(compiler->version), " in ",
                  compiler->program);
}

int compiler_wanted_gcc(const Toolkit *toolkit)
{
    int gcc = toolkit->newest_gcc ? toolkit->newest_gcc : OLDEST_FOR_PYTORCH;
    return known_fault(gcc, toolkit) ? gcc - 1 : gcc;
}

const char *compiler_install_hint(const Toolkit *toolkit)
{
    return CONCAT("nvcc-shim fetch --compiler ", version_text(toolkit->version));
}
