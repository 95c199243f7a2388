#include "shim/host/policy.h"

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

#if defined(__aarch64__)
#define THIS_MACHINE "__aarch64__"
#else
#define THIS_MACHINE "__x86_64__"
#endif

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

int compiler_wanted_gcc(const Toolkit *toolkit)
{
    int gcc = toolkit->newest_gcc ? toolkit->newest_gcc : OLDEST_FOR_PYTORCH;
    return known_fault(gcc, toolkit) ? gcc - 1 : gcc;
}

const char *compiler_install_hint(const Toolkit *toolkit)
{
    return CONCAT("nvcc-shim fetch --compiler ", version_text(toolkit->version));
}
