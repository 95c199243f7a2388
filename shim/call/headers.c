#include "shim/call/headers.h"

#include "shim/base/path.h"
#include "shim/cuda_root/door.h"

/* g++ is already reading the door's headers, so the compiler must follow the door or stop. */
static Problem *agree_with_door(Plan *plan)
{
    Selection *selection = &plan->selection;
    const char *shown = door_nvcc(plan->door);
    if (same(shown, selection->toolkit->nvcc))
        return NULL;
    Toolkit *twin = shown ? toolkit_open(shown) : NULL;
    if (!twin || twin->defect || version_compare(twin->version, selection->toolkit->version) != 0 ||
        *settings_value(&plan->settings, KEY_CUDA) == '/')
        return door_mismatch(plan->door, selection->toolkit);
    selection->toolkit = twin;
    selection->program = twin->nvcc;
    return NULL;
}

static Problem *agree_with_folder(const char *folder, Version found, const Toolkit *toolkit)
{
    if (version_compare(found, toolkit->version) == 0)
        return NULL;
    const char *what = format("this compile uses CUDA %s, but takes the headers of %s from %s",
                              toolkit_title(toolkit), version_text(found), folder);
    if (found.major != toolkit->version.major)
        return problem_fix(problem_new("%s", what),
                           "nvcc-shim run -- COMMAND, in a fresh build folder");
    note(NOTICE, "%s; fix: nvcc-shim run -- COMMAND", what);
    return NULL;
}

Problem *agree_with_headers(Plan *plan)
{
    if (!plan->selection.toolkit)
        return NULL;
    Strings folders = command_include_folders(&plan->command);
    EACH (folder, folders)
        if (plan->door && door_is_named(plan->door, *folder))
            return agree_with_door(plan);
    /* The nvcc that would have run anyway makes no mix that was not there before. */
    if (plan->selection.by == BY_DEFAULT)
        return NULL;
    EACH (folder, folders) {
        if (!matches_any(*folder, "*/include */include/") || strstr(*folder, "/torch/include"))
            continue;
        if (plan->view && path_within(*folder, plan->view))
            return NULL;
        Version found = headers_version(*folder);
        if (found.major)
            return agree_with_folder(*folder, found, plan->selection.toolkit);
    }
    return NULL;
}
