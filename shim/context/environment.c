#include "shim/context/contexts.h"

/* Such a variable can hold a command, as in "ccache nvcc -O3". */
static Strings words_of(const char *value)
{
    return is_program(value) ? STRINGS(value) : split(value, " ");
}

const char *environment_toolkit_in(const char *name, const char *value)
{
    if (matches_any(name, ROOT_VARIABLES " " OTHER_ROOT_VARIABLES))
        return value;
    if (!matches_any(name, "CUDACXX " OTHER_NVCC_VARIABLES))
        return NULL;
    return FIRST(word, words_of(value), same(path_name(*word), "nvcc") ? *word : NULL);
}

const char *environment_repoint(const Context *context, Environment *environment, const char *name,
                                const char *value)
{
    const char *named = environment_toolkit_in(name, value);
    if (!named)
        return NULL;
    if (strchr(named, '/') && !same(discover_nvcc_at(named), context->selection.toolkit->nvcc))
        strings_add_once(&environment->overridden, CONCAT(name, "=", value));
    if (matches_any(name, ROOT_VARIABLES " " OTHER_ROOT_VARIABLES))
        return environment->view;
    Strings words = words_of(value);
    EACH (word, words)
        *word = same(*word, named) ? path_join(environment->view, "bin/nvcc") : *word;
    return join(words, " ");
}

static void point_variables(const Context *context, Environment *environment)
{
    Strings names =
        split(ROOT_VARIABLES " " OTHER_ROOT_VARIABLES " CUDACXX " OTHER_NVCC_VARIABLES, " ");
    EACH (name, names) {
        const char *value = variable(*name)
                                ? environment_repoint(context, environment, *name, variable(*name))
                                : NULL;
        if (value)
            variable_set(*name, value);
        else if (matches_any(*name, ROOT_VARIABLES))
            variable_set(*name, environment->view);
        else if (same(*name, "CUDACXX"))
            variable_set(*name, path_join(environment->view, "bin/nvcc"));
    }
    if (variable("CUDA_INC_PATH"))
        variable_set("CUDA_INC_PATH", path_join(environment->view, "include"));
}

static bool is_in_view(const char *folder)
{
    return view_nvcc(path_parent(folder)) || view_nvcc(path_prefix(folder));
}

/* Puts the view's directory first, in place of those of any view set up before. */
static void lead_with(const char *name, const char *folder)
{
    Strings entries = STRINGS(folder);
    if (variable(name) || same(name, "PATH"))
        EXTEND(entries, FILTER(entry, search_folders(variable(name)), !is_in_view(*entry)));
    variable_set(name, join(entries, ":"));
}

/* Module systems export these, and g++ searches some of them before a build's own -isystem. */
static void drop_other_toolkits(const Context *context, Environment *environment, const char *name,
                                bool is_library)
{
    Strings entries = variable(name) ? search_folders(variable(name)) : (Strings){0};
    CudaFolder folder;
    Strings kept = FILTER(entry, entries,
                          !(folder = cuda_folder_at(*entry, is_library)).root ||
                              version_fits(context->selection.toolkit->version, folder.version));
    if (kept.count < entries.count)
        variable_set(name, kept.count ? join(kept, ":") : NULL);
    if (kept.count < entries.count && !is_library)
        PUSH(environment->overridden, name);
}

Problem *environment_apply(const Context *context, Environment *environment)
{
    *environment = (Environment){0};
    Problem *problem = context_view(context, &environment->view);
    const char *view = environment->view;
    if (problem)
        return problem;
    if (strchr(view, ':'))
        return problem_fix(problem_new("state-directory",
                                       "%s cannot stand in PATH, because it holds a colon", view),
                           "export NVCC_SHIM_HOME=/a/directory/without/one");
    point_variables(context, environment);
    EACH (name, split("CPATH CPLUS_INCLUDE_PATH C_INCLUDE_PATH LIBRARY_PATH", " "))
        drop_other_toolkits(context, environment, *name, same(*name, "LIBRARY_PATH"));
    lead_with("PATH", path_join(view, "bin"));
    /* Newer CMake looks for libcudart in the system's directories before the toolkit's. */
    lead_with("CMAKE_LIBRARY_PATH", path_join(view, "lib64"));
    lead_with("LIBRARY_PATH", path_join(view, "lib64/stubs"));
    environment->bad_arch_list = targets_apply(context);
    /* Only a build that reads the list can tell whether it matters. */
    if (environment->bad_arch_list)
        note_problem(environment->bad_arch_list);
    /* For side_by_side.py. */
    if (context->torch && settings_are(&context->settings, KEY_SPEED, "auto"))
        variable_lend("_NVCC_SHIM_PROCESSORS", format("%d", processors_usable("/")));
    if ((problem = compilers_apply(context, view)))
        return problem;
    variables_put(cache_variables(fingerprint(context)));
    return NULL;
}

const char *environment_text(const Context *context, const Environment *environment)
{
    return CONCAT("using ", selection_text(&context->selection),
                  environment->overridden.count ? "; this overrides " : NULL,
                  join(environment->overridden, ", "));
}
