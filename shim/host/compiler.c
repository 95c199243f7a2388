#include "shim/host/compiler.h"

#include "shim/base/child.h"
#include "shim/base/file.h"
#include "shim/base/path.h"
#include "shim/base/self.h"
#include "shim/base/state.h"

static const char *const other_compilers[] = {"__NVCOMPILER", "__PGI", "__INTEL_COMPILER",
                                              "__INTEL_LLVM_COMPILER", "__ibmxl__"};
static const char *const machines[] = {"__x86_64__", "__aarch64__", "__powerpc64__", "__arm__"};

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

int library_number(const char *path)
{
    const char *number = after_marker(path_real(path), "libstdc++.so.6.0.");
    return number ? take_number(&number) : 0;
}

/* Format 1's scripts under launchers/ have the same link. */
const char *compiler_behind(const char *program)
{
    const char *folder = path_parent(program);
    return matches_any(folder, "*/cxx-* */launchers/*")
               ? path_link(path_join(folder, COMPILER_LINK))
               : NULL;
}

Compiler *compiler_at(const char *program)
{
    program = compiler_behind(program) ? compiler_behind(program) : program;
    const char *name = CONCAT("compiler-", digest(STRINGS(program)));
    Compiler *compiler = NEW(Compiler);
    Strings fields = cache_load(name);
    if (fields.count == 6 && same(fields.at[0], stamp_of(program, fields.at[1]))) {
        *compiler = (Compiler){program,
                               fields.at[1],
                               fields.at[2],
                               version_at(fields.at[3]),
                               version_at(fields.at[4]),
                               take_number(&fields.at[5]),
                               fields.at[0]};
        return compiler;
    }
    Outcome answer =
        child_probe(STRINGS(program, "-x", "c++", "-dM", "-E", "-include", "cstddef", "/dev/null"),
                    (Strings){0});
    *compiler = compiler_parse(answer.text);
    compiler->program = program;
    if (!answer.succeeded)
        compiler->family = outcome_was_cut_short(&answer) ? "other" : "none";
    if (answer.succeeded)
        compiler->library = library_number(trim(
            child_probe(STRINGS(program, "-print-file-name=libstdc++.so"), (Strings){0}).text));
    compiler->stamp = stamp_of(program, compiler->family);
    /* Any other failure may pass, as when a wrapper's compiler is installed. */
    if (answer.succeeded || strstr(answer.text, "cc1plus"))
        cache_store(name, STRINGS(compiler->stamp, compiler->family, compiler->machine,
                                  version_text(compiler->version), version_text(compiler->glibc),
                                  format("%d", compiler->library)));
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
