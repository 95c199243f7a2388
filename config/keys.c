#include "config/config.h"

const Key keys[KEY_COUNT] = {
    [KEY_CUDA] = {"cuda", "torch", VALUE_TOOLKIT, "the toolkit to use", .selects = true},
    [KEY_MATCH] = {"match", "major exact", VALUE_NONE,
                   "whether another minor version may stand in for PyTorch's", .selects = true},
    [KEY_SEARCH] = {"search", "default", VALUE_FOLDERS,
                    "toolkits, or directories of toolkits, to look in", .selects = true},
    [KEY_ARCH] = {"arch", "keep native", VALUE_ARCHS, "build only for these GPUs",
                  .changes_code = true},
    [KEY_MIN_ARCH] = {"min_arch", "none", VALUE_ARCH, "raise older targets to this one",
                      .changes_code = true},
    [KEY_GENCODE] = {"gencode", "repair keep error", VALUE_NONE,
                     "what happens to targets that the toolkit lacks", .changes_code = true},
    [KEY_GPUS] = {"gpus", "auto none", VALUE_ARCHS,
                  "the GPUs that the result must run on; auto asks this machine",
                  .changes_code = true},
    [KEY_HALF_MACROS] = {"half_macros", "auto drop keep", VALUE_NONE,
                         "what happens to PyTorch's four -D__CUDA_NO_* macros",
                         .changes_code = true},
    [KEY_HOST_COMPILER] = {"host_compiler", "auto keep", VALUE_PROGRAM,
                           "the C++ compiler that nvcc drives", .changes_code = true},
    [KEY_ADD] = {"add", "", VALUE_FLAGS, "flags to add at the end; may repeat",
                 .changes_code = true},
    [KEY_REMOVE] = {"remove", "", VALUE_GLOBS, "flags to remove; may repeat", .changes_code = true},
    [KEY_CXX_ADD] = {"cxx_add", "", VALUE_FLAGS, "as add, for the C++ compiler",
                     .driver = DRIVER_CXX, .changes_code = true},
    [KEY_CXX_REMOVE] = {"cxx_remove", "", VALUE_GLOBS, "as remove, for the C++ compiler",
                        .driver = DRIVER_CXX, .changes_code = true},
    [KEY_CURES] = {"cures", "auto none", VALUE_NONE, "whether a failed compile is cured"},
    [KEY_SPEED] = {"speed", "auto off", VALUE_NONE,
                   "whether PyTorch extensions get lean headers, parallel steps and kept objects"},
    [KEY_HEADERS] = {"headers", "lean keep", VALUE_NONE,
                     "whether a file gets only the declarations that it can reach"},
    [KEY_MEMORY] = {"memory", "auto off", VALUE_SIZE, "what your compiles may take together"},
    [KEY_THREADS] = {"threads", "keep", VALUE_COUNT, "a cap on --threads; each can take 3 to 5 GB"},
    [KEY_LAUNCHER] = {"launcher", "none ccache sccache", VALUE_PROGRAM,
                      "a compiler cache to run after the rewrite"},
    [KEY_FETCH] = {"fetch", "never auto", VALUE_NONE, "download a missing toolkit during a build",
                   .selects = true, .trusted_keyword = "auto"},
    [KEY_VERBOSE] = {"verbose", "0 1 2 quiet", VALUE_NONE,
                     "1 shows each decision and the final command, 2 each candidate too; quiet "
                     "leaves notices to the journal"},
    [KEY_LOG] = {"log", "none", VALUE_OUTPUT_FILE, "append the verbose log here, not to stderr"},
    [KEY_DISABLE] = {"disable", "0 1", VALUE_NONE, "run the next nvcc on PATH, unchanged",
                     .selects = true},
};

static const char *const kind_texts[] = {
    [VALUE_TOOLKIT] = "a version such as 12.6, 12 or cu126, or a toolkit's directory",
    [VALUE_FOLDERS] = "directories with colons between them",
    [VALUE_ARCHS] = "a list such as 8.6 9.0+PTX",
    [VALUE_ARCH] = "one architecture such as 7.0",
    [VALUE_PROGRAM] = "a program",
    [VALUE_FLAGS] = "flags",
    [VALUE_GLOBS] = "flags, which may be globs",
    [VALUE_COUNT] = "a number from 1 to 1024",
    [VALUE_SIZE] = "a size such as 8G",
    [VALUE_OUTPUT_FILE] = "a file",
};

static const char *plain_name(const char *name)
{
    return replace_all(lower(name), "-", "_");
}

const Key *key_named(const char *name)
{
    name = plain_name(name);
    for (const Key *key = keys; key < keys + KEY_COUNT; key++)
        if (same(key->name, name))
            return key;
    return NULL;
}

const char *key_suggestion(const char *name)
{
    Strings names = {0};
    for (const Key *key = keys; key < keys + KEY_COUNT; key++)
        PUSH(names, key->name);
    return closest(plain_name(name), names);
}

const char *key_variable(const Key *key)
{
    char *name = slice(key->name, strlen(key->name));
    for (char *c = name; *c; c++)
        *c = (char)toupper((unsigned char)*c);
    return CONCAT("NVCC_SHIM_", name);
}

const char *key_default(const Key *key)
{
    return *key->keywords ? slice(key->keywords, strcspn(key->keywords, " ")) : NULL;
}

bool key_has_keyword(const Key *key, const char *word)
{
    return strings_have(split(key->keywords, " "), word);
}

bool key_repeats(const Key *key)
{
    return key->kind == VALUE_FLAGS || key->kind == VALUE_GLOBS;
}

const char *key_values(const Key *key)
{
    Strings values = split(key->keywords, " ");
    if (key->kind != VALUE_NONE)
        PUSH(values, kind_texts[key->kind]);
    return join(values, ", ");
}
