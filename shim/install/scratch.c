#include "shim/install/install.h"

#define SCRATCH "scratch"

static const char *directory;

static void remove_scratch(void)
{
    remove_tree(directory);
}

/* Named for its process, so that the next line can sweep away what a killed one has left. */
const char *scratch_path(const char *name)
{
    if (!directory) {
        const char *id = process_own_id(), *top = state_path(SCRATCH);
        EACH (other, top ? folder_names(top) : (Strings){0})
            if (process_life(replace_all(*other, "+", " ")) == LIFE_ENDED)
                remove_tree(path_join(top, *other));
        directory = top ? path_join(top, id ? replace_all(id, " ", "+") : "own") : NULL;
        if (!directory || !make_folders(directory) || chmod(directory, 0700) != 0)
            stop(state_problem("the files for the installer"));
        exit_tidily(remove_scratch);
    }
    return path_from(directory, name);
}
