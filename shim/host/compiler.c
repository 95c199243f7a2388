#include "shim/host/host.h"

#define NO_CXX "none"
#define LIBRARY "NVCC_SHIM_LIBRARY"
#define OTHER_COMPILERS "__NVCOMPILER __PGI __INTEL_COMPILER __INTEL_LLVM_COMPILER __ibmxl__"
#define MACHINES "__x86_64__ __aarch64__ __powerpc64__ __arm__"

static int macro(const char *macros, const char *name)
{
    return number_after(macros, CONCAT("#define ", name, " "));
}

Compiler compiler_parse(const char *macros)
{
    Compiler compiler = {.family = same(macros, NO_CXX) ? NO_CXX : "other",
                         .machine = "",
                         .library = MAX(macro(macros, LIBRARY), 0)};
    if (macro(macros, "__GLIBC__") > 0)
        compiler.glibc = (Version){macro(macros, "__GLIBC__"), macro(macros, "__GLIBC_MINOR__")};
    EACH (machine, split(MACHINES, " "))
        if (macro(macros, *machine) > 0)
            compiler.machine = *machine;
    if (FIND(other, split(OTHER_COMPILERS, " "), macro(macros, *other) >= 0))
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
    return path_join(path_parent(program), replace_all(path_name(program), from, to));
}

int library_number(const char *path)
{
    return MAX(number_after(path_real(path), "libstdc++.so.6.0."), 0);
}

const char *compiler_behind(const char *program)
{
    const char *folder = path_parent(program);
    return strstr(folder, "/cxx-") ? path_link(path_join(folder, COMPILER_LINK)) : NULL;
}

/* Of a thousand macros, every call reads only these few again. */
static bool is_telling(const char *line)
{
    const char *name = before_any(after_marker(line, "#define "), " ");
    return name && matches_any(name, "__GNUC_* __clang_m* __GLIBC__ __GLIBC_MINOR__ " MACHINES
                                     " " OTHER_COMPILERS);
}

/* Its macros; NO_CXX when it compiles no C++; and "" when the failure says nothing about it. */
static const char *ask(const char *program, const char *name, const char *stamp)
{
    Outcome answer =
        child_probe(STRINGS(program, "-x", "c++", "-dM", "-E", "-include", "cstddef", "/dev/null"),
                    (Strings){0});
    if (answer.succeeded) {
        Outcome library =
            child_probe(STRINGS(program, "-print-file-name=libstdc++.so"), (Strings){0});
        Strings lines = FILTER(line, split(answer.text, "\n"), is_telling(*line));
        PUSH(lines, format("#define " LIBRARY " %d", library_number(trim(library.text))));
        answer.text = join(lines, "\n");
        if (!outcome_was_cut_short(&library))
            cache_store(name, stamp, answer.text);
        return answer.text;
    }
    Problem *full = disk_problem(CONCAT("the files of ", program), TEMPORARY_DISK, answer.text);
    if (full)
        note_problem(full);
    if (full || outcome_was_cut_short(&answer))
        return "";
    /* Any other failure may pass, as when a wrapper's compiler is installed. */
    if (strstr(answer.text, "cc1plus"))
        cache_store(name, stamp, NO_CXX);
    return NO_CXX;
}

Compiler *compiler_at(const char *program)
{
    program = compiler_behind(program) ? compiler_behind(program) : program;
    /* Installing g++ gives gcc its C++ front end, and upgrading glibc its headers, both unseen. */
    const char *stamp = CONCAT(file_stamp(program), file_stamp(renamed(program, "gcc", "g++")),
                               file_stamp("/usr/include/features.h"));
    const char *name = CONCAT("compiler-", digest(STRINGS(program))),
               *macros = cache_load(name, stamp);
    macros = macros ? macros : ask(program, name, stamp);
    Compiler *compiler = NEW(Compiler);
    *compiler = compiler_parse(macros);
    compiler->program = program;
    compiler->stamp = stamp;
    return compiler;
}

Compiler *compiler_named(const char *name)
{
    /* A cache's link says nothing about the compiler behind it. */
    const char *program = !strchr(name, '/') || is_compiler_cache(name)
                              ? find_past_caches(path_name(name))
                              : find_program(is_folder(name) ? path_join(name, "gcc") : name);
    return program ? compiler_at(program) : NULL;
}

Compiler *compiler_default(const Toolkit *toolkit, bool through_view)
{
    const char *own = path_join(path_parent(toolkit->nvcc), "gcc");
    bool sees_own = !through_view || toolkit->layout->in_system_folders;
    return compiler_named(sees_own && is_program(own) ? own : "gcc");
}

bool compiler_works(const Compiler *compiler)
{
    return !same(compiler->family, NO_CXX);
}

static const char *driver(const Compiler *compiler, bool for_cxx)
{
    static const char *const names[][2] = {{"clang", "clang++"}, {"gcc", "g++"}};
    bool is_cxx = strstr(path_name(compiler->program), "++");
    for (size_t i = 0; is_cxx != for_cxx && i < LENGTH(names); i++) {
        const char *program = renamed(compiler->program, names[i][is_cxx], names[i][for_cxx]);
        if (!same(program, compiler->program) && is_program(program))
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
