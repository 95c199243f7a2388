#include "shim/host/host.h"

enum { OLDEST_GCC = 5, OLDEST_FOR_PYTORCH = 9 };

#if defined(__aarch64__)
#define THIS_MACHINE "__aarch64__"
#else
#define THIS_MACHINE "__x86_64__"
#endif

/* The newest gcc whose code each libstdc++.so.6.0.N can load. */
static const struct {
    int library, gcc;
} libraries[] = {
    {1, OLDEST_FOR_PYTORCH}, {28, 10}, {29, 11}, {30, 12}, {32, 13}, {33, 14}, {34, 15}};

static int loadable_gcc(int library)
{
    int gcc = libraries[LENGTH(libraries) - 1].gcc;
    EACH (row, ROWS(libraries))
        gcc = library >= row->library ? row->gcc : gcc;
    return gcc;
}

/* The trial decides; the pairs that are known only give its error a better name. */
static Problem *failed_trial(const Compiler *compiler, const Toolkit *toolkit, const char *error)
{
    const char *cuda = version_text(toolkit->version);
    Problem *problem = problem_new("host-compiler", "CUDA %s cannot compile with %s", cuda,
                                   compiler_title(compiler));
    if (strstr(error, "/bits/mathcalls"))
        problem = problem_new("glibc", "CUDA %s cannot read the headers of glibc %s, which %s uses",
                              cuda, version_text(compiler->glibc), compiler->program);
    return problem_detail(problem, "error", "%s", error);
}

Problem *compiler_objection(const Compiler *compiler, Needs needs)
{
    const Toolkit *toolkit = needs.toolkit;
    if (!compiler || !compiler_works(compiler))
        return compiler ? problem_new("host-compiler", "%s cannot compile C++", compiler->program)
                        : problem_new("host-compiler", "no C++ compiler is on PATH");
    int newest = same(compiler->family, "gcc") ? toolkit->newest_gcc : toolkit->newest_clang;
    if (newest && compiler->version.major > newest)
        return problem_new("host-compiler", "CUDA %s takes %s %d at most, and %s is %s",
                           version_text(toolkit->version), compiler->family, newest,
                           compiler->program, version_text(compiler->version));
    if (same(compiler->family, "clang") && needs.first_refused_clang &&
        compiler->version.major >= needs.first_refused_clang)
        return problem_new("host-compiler",
                           "with CUDA %s, PyTorch takes clang %d at most, and %s is %s",
                           version_text(toolkit->version), needs.first_refused_clang - 1,
                           compiler->program, version_text(compiler->version));
    const char *error = trial_error(compiler, toolkit, needs.standard);
    if (error)
        return failed_trial(compiler, toolkit, error);
    /* conda links every gcc with the newest libstdc++, of which its code uses only its own part. */
    bool is_old_enough =
        same(compiler->family, "gcc") && compiler->version.major <= loadable_gcc(needs.library);
    if (needs.library && compiler->library > needs.library && !is_old_enough)
        return problem_new("libstdc++",
                           "what %s builds may need libstdc++ 6.0.%d, and Python loads 6.0.%d",
                           compiler_title(compiler), compiler->library, needs.library);
    return NULL;
}

Strings compiler_drivers(const Toolkit *toolkit)
{
    Strings folders = path_folders(), programs = {0};
    strings_add_once(&folders, path_join(toolkit->root, "bin"));
    strings_extend(&folders, path_expand("/opt/rh", "*toolset-*/root/usr/bin"));
    const char *fetched = state_path(FETCHED_COMPILERS);
    if (fetched)
        strings_extend(&folders, path_expand(fetched, "*/bin"));
    EACH (folder, folders)
        EACH (program, **folder == '/' ? path_expand(*folder, "*g++*") : (Strings){0})
            if (matches_any(path_name(*program), "g++ g++-[0-9]* g++[0-9]* *-conda*-g++ clang++ "
                                                 "clang++-[0-9]*") &&
                is_program(*program) && !is_compiler_cache(*program) && !compiler_behind(*program))
                PUSH(programs, *program);
    return programs;
}

/* gcc ahead of clang, since PyTorch is built with it, and then the newest. */
static int merit(const Compiler *compiler)
{
    return compiler->version.major + (same(compiler->family, "gcc") ? 1000 : 0);
}

Compiler *compiler_suited(Needs needs, const Compiler *like)
{
    const char *machine = like && *like->machine ? like->machine : THIS_MACHINE;
    VECTOR(Compiler *) candidates = {0};
    EACH (program, compiler_drivers(needs.toolkit)) {
        Compiler *compiler = compiler_at(*program);
        if (compiler->version.major >= OLDEST_GCC &&
            (!*compiler->machine || same(compiler->machine, machine)))
            PUSH(candidates, compiler);
    }
    /* The best first, so that the fewest need a trial. */
    for (;;) {
        Compiler **best = NULL;
        EACH (candidate, candidates)
            if (*candidate && (!best || merit(*candidate) > merit(*best)))
                best = candidate;
        if (!best || !compiler_objection(*best, needs))
            return best ? *best : NULL;
        *best = NULL;
    }
}

int compiler_wanted_gcc(Needs needs)
{
    int newest = needs.toolkit->newest_gcc, loadable = loadable_gcc(needs.library);
    int gcc = MAX(newest ? MIN(newest, loadable) : loadable, needs.standard >= 20 ? 11 : 0);
    /* CUDA 11 up to 11.5 trips over gcc 11's <functional>. */
    Version cuda = needs.toolkit->version;
    return gcc == 11 && cuda.major == 11 && cuda.minor <= 5 ? gcc - 1 : gcc;
}
