#include "shim/fetch/fetching.h"

#include "shim/pytorch/pytorch.h"

/* An isolated build hides pip by the first two. The rest are meant for the user's environment. */
#define CLEAN_ENVIRONMENT                                                                          \
    "PYTHONPATH", "PYTHONNOUSERSITE", "PYTHONDONTWRITEBYTECODE=1", "PIP_USER=0",                   \
        "PIP_REQUIRE_VIRTUALENV=0", "PIP_REQUIRE_HASHES=0", "PIP_NO_DEPS=0", "PIP_PREFIX",         \
        "PIP_CONSTRAINT", "PIP_DISABLE_PIP_VERSION_CHECK=1", "UV_REQUIRE_HASHES", "UV_CONSTRAINT"

static Strings installer_for(const char *python)
{
    Outcome has_pip = child_ask((Child){.words = STRINGS(python, "-c", "import pip"),
                                        .changes = STRINGS(CLEAN_ENVIRONMENT),
                                        .folder = "/"});
    if (has_pip.succeeded)
        return STRINGS(python, "-m", "pip", "install", "--no-compile", "--no-input");
    /* `uv run` names itself in UV. */
    const char *names[] = {variable("UV"), "uv", path_join(path_parent(python), "uv"),
                           home_folder() ? path_join(home_folder(), ".local/bin/uv") : NULL};
    const char *uv = FIRST(name, ROWS(names), *name ? find_program(*name) : NULL);
    return uv ? STRINGS(uv, "pip", "install", "--python", python) : (Strings){0};
}

Strings installer_find(const Order *order, const char **python)
{
    /* PyTorch's own environment comes first, since a pip.conf may stand in it. */
    const char *names[] = {order->torch ? path_from(order->torch, "../../../../bin/python") : NULL,
                           environment_python(), "python3", "python"};
    Strings installer = {0};
    EACH (name, ROWS(names))
        if (!installer.count && *name && (*python = find_program(*name)))
            installer = installer_for(*python);
    return installer;
}

const char *installer_run(Strings installer, Strings requirements, const char *folder)
{
    /* /tmp may be too small for a toolkit. */
    Child child = {.changes = STRINGS(CLEAN_ENVIRONMENT, CONCAT("TMPDIR=", store_downloads())),
                   .folder = "/"};
    strings_extend(&child.words, installer);
    strings_extend(&child.words, STRINGS("--quiet", "--only-binary", ":all:", "--target", folder));
    strings_extend(&child.words, requirements);
    remove_tree(folder);
    Outcome outcome = progress_ask(child);
    return outcome.succeeded ? NULL : failure_line(&outcome);
}
