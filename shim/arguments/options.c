#include "shim/arguments/arguments.h"

#define VALUE .has_value = true
#define HARMLESS .harmless = true

/* Every option that takes a value must be here, or its value would be read as an option. */
static const Option options[] = {
    {"define-macro", "D", OPTION_DEFINE, VALUE, HARMLESS},
    {"include-path", "I", OPTION_INCLUDE_PATH, VALUE, HARMLESS},
    {"undefine-macro", "U", VALUE, HARMLESS},
    {"library", "l", VALUE, HARMLESS},
    {"library-path", "L", OPTION_LIBRARY_PATH, VALUE, HARMLESS},
    {"optimize", "O", VALUE, HARMLESS},
    {"threads", "t", OPTION_THREADS, VALUE, HARMLESS},
    {"output-file", "o", OPTION_OUTPUT, VALUE},
    {"generate-code", "gencode", OPTION_GENCODE, VALUE, HARMLESS},
    {"gpu-architecture", "arch", OPTION_ARCH, VALUE, HARMLESS},
    {"gpu-code", "code", OPTION_CODE, VALUE, HARMLESS},
    {"system-include", "isystem", OPTION_INCLUDE_PATH, VALUE, HARMLESS},
    {"pre-include", "include", OPTION_PRE_INCLUDE, VALUE, HARMLESS},
    {"std", "std", OPTION_STANDARD, VALUE, HARMLESS},
    {"x", "x", OPTION_LANGUAGE, VALUE},
    {"options-file", "optf", OPTION_FILE, VALUE},
    {"compiler-bindir", "ccbin", OPTION_HOST_COMPILER, VALUE},
    {"compiler-options", "Xcompiler", OPTION_HOST_FLAGS, VALUE},
    {"ptxas-options", "Xptxas", OPTION_PTXAS_FLAGS, VALUE},
    {"linker-options", "Xlinker", VALUE},
    {"archive-options", "Xarchive", VALUE},
    {"nvlink-options", "Xnvlink", VALUE},
    {"cicc-options", "Xcicc", VALUE},
    {"cudafe-options", "Xcudafe", VALUE},
    {"fatbin-options", "Xfatbin", VALUE},
    {"nvasm-options", "Xnvasm", VALUE},
    {"nvdisasm-options", "Xnvdisasm", VALUE},
    {"nvprune-options", "Xnvprune", VALUE},
    {"tileiras-options", "Xtileiras", VALUE},
    {"apply-controls", "apply-controls", VALUE},
    {"version-ident", "dQ", VALUE},
    {"output-directory", "odir", VALUE},
    {"archiver-binary", "arbin", VALUE},
    {"libdevice-directory", "ldir", VALUE},
    {"target-directory", "target-dir", VALUE},
    {"dependency-output", "MF", VALUE},
    {"dependency-target-name", "MT", VALUE},
    {"fdevice-time-trace", "fdevice-time-trace", VALUE},
    {"keep-dir", "keep-dir", VALUE},
    {"time", "time", VALUE},
    {"run-args", "run-args", VALUE},
    {"input-drive-prefix", "idp", VALUE},
    {"dependency-drive-prefix", "ddp", VALUE},
    {"drive-prefix", "dp", VALUE},
    {"host-linker-script", "hls", VALUE},
    {"qpp-config", "qpp-config", VALUE},
    {"cudart", "cudart", VALUE, HARMLESS},
    {"cudadevrt", "cudadevrt", VALUE, HARMLESS},
    {"optimization-info", "opt-info", VALUE, HARMLESS},
    {"Ofast-compile", "Ofc", VALUE, HARMLESS},
    {"dopt", "dopt", VALUE, HARMLESS},
    {"ftemplate-backtrace-limit", "ftemplate-backtrace-limit", VALUE, HARMLESS},
    {"ftemplate-depth", "ftemplate-depth", VALUE, HARMLESS},
    {"machine", "m", VALUE, HARMLESS},
    {"static-global-template-stub", "static-global-template-stub", VALUE, HARMLESS},
    {"device-entity-has-hidden-visibility", "device-entity-has-hidden-visibility", VALUE, HARMLESS},
    {"split-compile", "split-compile", VALUE, HARMLESS},
    {"split-compile-extended", "split-compile-extended", VALUE, HARMLESS},
    {"relocatable-device-code", "rdc", VALUE, HARMLESS},
    {"entries", "e", VALUE, HARMLESS},
    {"maxrregcount", "maxrregcount", VALUE, HARMLESS},
    {"ftz", "ftz", VALUE, HARMLESS},
    {"prec-div", "prec-div", VALUE, HARMLESS},
    {"prec-sqrt", "prec-sqrt", VALUE, HARMLESS},
    {"fmad", "fmad", VALUE, HARMLESS},
    {"default-stream", "default-stream", VALUE, HARMLESS},
    {"Werror", "Werror", VALUE, HARMLESS},
    {"diag-error", "diag-error", VALUE, HARMLESS},
    {"diag-suppress", "diag-suppress", VALUE, HARMLESS},
    {"diag-warn", "diag-warn", VALUE, HARMLESS},
    {"brief-diagnostics", "brief-diag", VALUE, HARMLESS},
    {"jump-table-density", "jtd", VALUE, HARMLESS},
    {"device-stack-protector", "device-stack-protector", VALUE, HARMLESS},
    {"compress-mode", "compress-mode", VALUE, HARMLESS},
    {"frandom-seed", "frandom-seed", VALUE, HARMLESS},
    {"sanitize", "sanitize", VALUE, HARMLESS},
    {"fdevice-sanitize", "fdevice-sanitize", VALUE, HARMLESS},
    {"fdevice-time-trace-granularity", "fdevice-time-trace-granularity", VALUE, HARMLESS},
    {"fmax-errors", "fmax-errors", VALUE, HARMLESS},
    {"stdlib", "stdlib", VALUE, HARMLESS},
    {"tile-preview", "tile-preview", VALUE, HARMLESS},

    {"version", "V", OPTION_VERSION},
    {"help", "h", OPTION_QUERY},
    {"list-gpu-arch", "arch-ls", OPTION_QUERY},
    {"list-gpu-code", "code-ls", OPTION_QUERY},
    {"dryrun", "dryrun", OPTION_TRACE},
    {"verbose", "v", OPTION_TRACE},
    {"compile", "c", OPTION_COMPILE},
    {"device-c", "dc", OPTION_COMPILE},
    {"device-w", "dw", OPTION_COMPILE},
    {"preprocess", "E", OPTION_PREPROCESS},
    {"generate-dependencies", "M", OPTION_PREPROCESS},
    {"generate-nonsystem-dependencies", "MM", OPTION_PREPROCESS},
    {"ptx", "ptx", OPTION_PTX},
    {"optix-ir", "optix-ir", OPTION_PTX},
    {"cubin", "cubin", OPTION_CUBIN},
    {"tilecubin", "tilecubin", OPTION_CUBIN},
    {"run", "run", OPTION_RUN},
    {"lib", "lib"},
    {"link", "link"},
    {"ltoir", "ltoir"},
    {"allow-unsupported-compiler", "allow-unsupported-compiler", OPTION_ANY_HOST_COMPILER,
     HARMLESS},
    {"expt-relaxed-constexpr", "expt-relaxed-constexpr", HARMLESS},
    {"expt-extended-lambda", "expt-extended-lambda", HARMLESS},
    {"extended-lambda", "extended-lambda", HARMLESS},
    {"use_fast_math", "use_fast_math", HARMLESS},
    {"generate-line-info", "lineinfo", HARMLESS},
    {"debug", "g", HARMLESS},
    {"device-debug", "G", HARMLESS},
    {"disable-warnings", "w", HARMLESS},
    {"Wno-deprecated-gpu-targets", "Wno-deprecated-gpu-targets", HARMLESS},
    {"Wno-deprecated-declarations", "Wno-deprecated-declarations", HARMLESS},
    {"Wreorder", "Wreorder", HARMLESS},
    {"Wdefault-stream-launch", "Wdefault-stream-launch", HARMLESS},
    {"Wmissing-launch-bounds", "Wmissing-launch-bounds", HARMLESS},
    {"Wext-lambda-captures-this", "Wext-lambda-captures-this", HARMLESS},
    {"resource-usage", "res-usage", HARMLESS},
    {"restrict", "restrict", HARMLESS},
    {"extra-device-vectorization", "extra-device-vectorization", HARMLESS},
    {"display-error-number", "err-no", HARMLESS},
    {"no-display-error-number", "no-err-no", HARMLESS},
    {"no-compress", "no-compress", HARMLESS},
    {"no-exceptions", "noeh", HARMLESS},
    {"dlink-time-opt", "dlto", HARMLESS},
    {"lto", "lto", HARMLESS},
    {"source-in-ptx", "src-in-ptx", HARMLESS},
    {"keep-device-functions", "keep-device-functions", HARMLESS},
    {"extensible-whole-program", "ewp", HARMLESS},
    {"m64", "m64", HARMLESS},
};

static const Option input = {.kind = OPTION_INPUT}, unknown = {.kind = OPTION_UNKNOWN};

static const Option *option_named(const char *name, bool is_long, const char **rest)
{
    EACH (option, ROWS(options)) {
        *rest = after_prefix(name, is_long ? option->long_name : option->short_name);
        if (*rest && (!**rest || (**rest == '=' && option->has_value)))
            return option;
    }
    return NULL;
}

/* The option in -DNAME, -I/path, -O3 or -t4: a value may follow these letters directly. */
static const Option *option_joined(const char *word)
{
    bool takes_this =
        strchr("DIULl", word[1]) || (strchr("Ot", word[1]) && strchr(DIGITS, word[2]));
    return takes_this ? FIND(option, ROWS(options), same(option->short_name, slice(word + 1, 1)))
                      : NULL;
}

static Flag nvcc_flag_read(const char *word, const char *next)
{
    if (word[0] != '-' || !word[1])
        return (Flag){&input, word, .value = word};
    bool is_long = word[1] == '-';
    const char *rest = NULL;
    const Option *option = option_named(word + 1 + is_long, is_long, &rest);
    if (!option) {
        option = option_joined(word);
        return option ? (Flag){option, word, .value = word + 2} : (Flag){&unknown, word};
    }
    if (!option->has_value)
        return (Flag){option, word};
    return *rest ? (Flag){option, word, .value = rest + 1}
                 : (Flag){option, word, next, next != NULL};
}

Flag flag_read_for(Driver driver, const char *word, const char *next)
{
    return driver == DRIVER_CXX ? cxx_flag_read(word, next) : nvcc_flag_read(word, next);
}

Flags flags_read(Strings words)
{
    return flags_read_for(DRIVER_NVCC, words);
}

Flags flags_read_for(Driver driver, Strings words)
{
    Flags flags = {0};
    for (size_t i = 0; i < words.count; i += 1 + flags.at[flags.count - 1].separate)
        PUSH(flags,
             flag_read_for(driver, words.at[i], i + 1 < words.count ? words.at[i + 1] : NULL));
    return flags;
}
