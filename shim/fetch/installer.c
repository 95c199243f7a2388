#include "shim/fetch/installer.h"

#include "shim/base/file.h"
#include "shim/base/path.h"
#include "shim/fetch/progress.h"
#include "shim/fetch/store.h"
#include "shim/pytorch/torch.h"

/* An isolated build hides pip by the first two. The rest are meant for the user's environment. */
#define CLEAN_ENVIRONMENT                                                                          \
    "PYTHONPATH", "PYTHONNOUSERSITE", "PYTHONDONTWRITEBYTECODE=1", "PIP_USER=0",                   \
        "PIP_REQUIRE_VIRTUALENV=0", "PIP_REQUIRE_HASHES=0", "PIP_NO_DEPS=0", "PIP_PREFIX",         \
        "PIP_CONSTRAINT", "PIP_DISABLE_PIP_VERSION_CHECK=1", "UV_REQUIRE_HASHES", "UV_CONSTRAINT"

static const char *first_program(const char *const *names, size_t count)
{
    const char *program = NULL;
    for (size_t i = 0; i < count && !program; i++)
        program = names[i] ? find_program(names[i]) : NULL;
    return program ? path_absolute(program) : NULL;
}

static Strings installer_for(const char *python)
{
    Strings pip = STRINGS(python, "-m", "pip");
    Outcome has_pip = child_ask((Child){.words = STRINGS(python, "-c", "import pip"),
                                        .changes = STRINGS(CLEAN_ENVIRONMENT),
                                        .folder = "/"});
    if (has_pip.succeeded) {
        strings_extend(&pip, STRINGS("install", "--no-compile", "--no-input"));
        return pip;
    }
    /* `uv run` names itself in UV. */
    const char *names[] = {variable("UV"), "uv", path_join(path_parent(python), "uv"),
                           home_folder() ? path_join(home_folder(), ".local/bin/uv") : NULL};
    const char *uv = first_program(names, LENGTH(names));
    return uv ? STRINGS(uv, "pip", "install", "--python", python) : (Strings){0};
}

Strings installer_find(const Order *order, const char **python)
{
    /* PyTorch's own environment comes first, since a pip.conf may stand in it. */
    const char *names[] = {order->torch ? path_from(order->torch, "../../../../bin/python") : NULL,
                           environment_python(), "python3", "python"};
    Strings installer = {0};
    for (size_t i = 0; i < LENGTH(names) && !installer.count; i++)
        if ((*python = first_program(&names[i], 1)))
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
