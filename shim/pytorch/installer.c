#include "shim/pytorch/pytorch.h"

#include "shim/build/builds.h"

/* Where a command stands: here, or in a process above. */
typedef struct {
    const Process *process;
    const char *folder;
} Place;

static const char *value_of(Place place, const char *name)
{
    const char *value = place.process ? process_variable(place.process, name) : variable(name);
    return value && *value ? value : NULL;
}

static const char *option_of(Strings words, const char *names)
{
    const char **word = FIND(each, words, matches_any(before_any(*each, "="), names));
    return !word ? NULL : strchr(*word, '=') ? after_marker(*word, "=") : word[1];
}

/* NULL for a request such as "3.11", which names no one interpreter. */
static const char *python_named(Place place, const char *name)
{
    if (!name)
        return NULL;
    const char *path = path_from(place.folder, name);
    const char *program = python_at(path_exists(path) ? path : name);
    return program ? python_behind(program) : NULL;
}

static const char *nearest_venv(Place place, const char *marker)
{
    const char *name = value_of(place, "UV_PROJECT_ENVIRONMENT");
    for (const char *folder = place.folder; !same(folder, "/"); folder = path_parent(folder))
        if (path_exists(path_join(folder, marker)))
            return python_at(path_from(folder, name ? name : ".venv"));
    return NULL;
}

/* `uv pip` prefers the active environment; `uv run`, `sync` and `add` the project's. */
static const char *python_of_uv(Place place, Strings words)
{
    const char *elsewhere = option_of(words, "--directory --project");
    place.folder = elsewhere ? path_from(place.folder, elsewhere) : place.folder;
    const char **verb = FIND(word, words, matches_any(*word, "pip run sync add"));
    bool is_for_project = !strings_have(words, "--active") && !(verb && same(*verb, "pip"));
    /* conda's base environment, which most shells have active, comes after a .venv. */
    const char *conda = value_of(place, "CONDA_PREFIX");
    bool is_base = conda && is_folder(path_join(conda, "condabin"));
    const char *names[] = {option_of(words, "--python -p"), value_of(place, "UV_PYTHON"),
                           strings_have(words, "--system") ? "python3" : NULL,
                           value_of(place, "VIRTUAL_ENV"), is_base ? NULL : conda};
    const char *python = is_for_project ? nearest_venv(place, "pyproject.toml") : NULL;
    python = python ? python : FIRST(name, ROWS(names), python_named(place, *name));
    python = python ? python : nearest_venv(place, ".venv");
    return python ? python : python_named(place, conda);
}

static const char *python_of_pip(Place place, Strings words, const char *own)
{
    bool is_pip = false;
    for (size_t i = 0; i < words.count && i < 3; i++)
        is_pip |= matches_any(path_name(words.at[i]), "pip pip3*");
    const char *given = option_of(words, "--python");
    const char *named =
        is_pip ? python_named(place, given ? given : value_of(place, "PIP_PYTHON")) : NULL;
    return named ? named : own;
}

const char *installer_python(Strings words)
{
    Place here = {NULL, working_folder() ? working_folder() : "/"};
    const char *program = words.at ? find_program(words.at[0]) : NULL;
    if (!program)
        return NULL;
    if (same(path_name(program), "uv"))
        return python_of_uv(here, words);
    return python_of_pip(here, words, python_behind(program));
}

Torch *installer_outer_torch(void)
{
    const Build *build = build_of_call();
    const char *folder = build->installer ? process_link(build->installer, "cwd") : NULL;
    if (!folder || *folder != '/')
        return NULL;
    Place place = {build->installer, folder};
    Strings words = process_arguments(build->installer);
    const char *target = build->installer->is_uv
                             ? python_of_uv(place, words)
                             : python_of_pip(place, words, python_of_process(build->installer));
    const char *own = python_of_process(build->python);
    if (!target || !own ||
        (!python_pip_overlay().count && same_file(path_prefix(own), path_prefix(target))))
        return NULL;
    return torch_of_python(target, TORCH_NEARBY);
}

const char *package_normal_name(const char *name)
{
    return join(split(lower(name), "-_."), "-");
}
