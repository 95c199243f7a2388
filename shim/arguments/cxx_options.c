#include "shim/arguments/arguments.h"

#define VALUE .has_value = true

/* A value follows its option directly or as the next word, so a longer name stands first. */
static const Option options[] = {
    {"define-macro", "-D", OPTION_DEFINE, VALUE},
    {"undefine-macro", "-U", VALUE, .harmless = true},
    {"include-path", "-I", OPTION_INCLUDE_PATH, VALUE},
    {"system-include", "-isystem", OPTION_INCLUDE_PATH, VALUE},
    {"late-include", "-idirafter", OPTION_INCLUDE_PATH, VALUE},
    {"quote-include", "-iquote", OPTION_INCLUDE_PATH, VALUE},
    {"library-path", "-L", OPTION_LIBRARY_PATH, VALUE},
    {"library", "-l", VALUE},
    {"output-file", "-o", OPTION_OUTPUT, VALUE},
    {"language", "-x", OPTION_LANGUAGE, VALUE},
    {"standard", "-std=", OPTION_STANDARD, VALUE, .harmless = true},
    {"standard", "--std=", OPTION_STANDARD, VALUE, .harmless = true},
    {"options-file", "@", OPTION_FILE, VALUE},
    {"precompiled-header", "-include-pch", VALUE},
    {"pre-include", "-include", OPTION_PRE_INCLUDE, VALUE},
    {"macros", "-imacros", VALUE},
    {"dependency-output", "-MF", VALUE},
    {"dependency-target", "-MT", VALUE},
    {"quoted-dependency-target", "-MQ", VALUE},
    {"linker-option", "-Xlinker", VALUE},
    {"assembler-option", "-Xassembler", VALUE},
    {"preprocessor-option", "-Xpreprocessor", VALUE},
    {"clang-option", "-Xclang", VALUE},
    {"llvm-option", "-mllvm", VALUE},
    {"header-root", "-isysroot", VALUE},
    {"root", "--sysroot", VALUE},
    {"prefix", "-iprefix", VALUE},
    {"early-prefixed-include", "-iwithprefixbefore", VALUE},
    {"prefixed-include", "-iwithprefix", VALUE},
    {"multilib", "-imultilib", VALUE},
    {"tool-path", "-B", VALUE},
    {"linker-script", "-T", VALUE},
    {"linker-keyword", "-z", VALUE},
    {"parameter", "--param", VALUE},
    {"prototypes", "-aux-info", VALUE},
    {"dump-extension", "-dumpbase-ext", VALUE},
    {"dump-name", "-dumpbase", VALUE},
    {"dump-folder", "-dumpdir", VALUE},
    {"wrapper", "-wrapper", VALUE},
    {"target", "-target", VALUE},

    {"version", "--version", OPTION_VERSION},
    {"verbose", "-v", OPTION_TRACE},
    {"dryrun", "-###", OPTION_TRACE},
    {"compile", "-c", OPTION_COMPILE},
    {"preprocess", "-E", OPTION_PREPROCESS},
    {"dependencies", "-M", OPTION_PREPROCESS},
    {"own-dependencies", "-MM", OPTION_PREPROCESS},
};

static const Option input = {.kind = OPTION_INPUT}, unknown = {.kind = OPTION_UNKNOWN};

Flag cxx_flag_read(const char *word, const char *next)
{
    EACH (option, ROWS(options)) {
        const char *rest = after_prefix(word, option->short_name);
        if (rest && !*rest)
            return option->has_value ? (Flag){option, word, next, next != NULL}
                                     : (Flag){option, word};
        if (rest && option->has_value)
            return (Flag){option, word, .value = rest};
    }
    return word[0] == '-' && word[1] ? (Flag){&unknown, word} : (Flag){&input, word, .value = word};
}
