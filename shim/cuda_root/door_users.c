#include "shim/cuda_root/cuda_root.h"

bool door_is_held(const char *door)
{
    return strings_have(running_facts(build_of_call()->id, FACT_DOOR), door);
}

void door_hold(const char *door)
{
    running_add(build_of_call()->id, FACT_DOOR, STRINGS(door));
}

bool door_is_makes_root(const char *door)
{
    const Build *build = build_of_call();
    bool is_exported = same(variable("CUDA_HOME"), door);
    if (build->runner && is_folder(path_join(door, "include")))
        EACH (makefile, path_expand(build->root, "*[Mm]akefile")) {
            const char *text = file_text(*makefile, MIB);
            if (after_marker(text, "/include") &&
                (is_exported || after_marker(text, "which nvcc") ||
                 after_marker(text, "command -v nvcc")))
                return true;
        }
    return false;
}

static bool is_through(const Record *record, const char *door)
{
    return *record->names_door && same(record->door, door);
}

/* g++ reads the door without calling the shim, and a make may have only g++'s work left. */
static bool uses_unseen(const Process *process, Strings roots, const char *door)
{
    if (process_is_runner(process)) {
        const char *home = process_variable(process, "CUDA_HOME");
        return strings_have(roots, process_link(process, "cwd")) && (!home || same(home, door));
    }
    const char *words = matches_any(process->name, "*++* *gcc* cc cc1plus ld ld.*")
                            ? join(process_arguments(process), " ")
                            : "";
    return strstr(words, CONCAT(door, "/include")) || strstr(words, CONCAT(door, "/lib64"));
}

const char *door_other_user(const char *door)
{
    Strings roots = {0};
    /* A script that compiled earlier, and now starts this call, has gone on to something else. */
    EACH (id, running_builds()) {
        const Process *above = process_above(*id);
        if (strings_have(running_facts(*id, FACT_DOOR), door) &&
            (!above || process_is_runner(above) || process_is_setup(above)))
            return running_title(*id);
    }
    EACH (record, records_load())
        if (is_through(*record, door))
            PUSH(roots, (*record)->root);
    EACH (process, process_all())
        if (uses_unseen(process, roots, door) && !process_above(process_id(process)))
            return running_title(process_id(process));
    return NULL;
}

void door_has_moved(const char *door, const char *release)
{
    int lock;
    Records outdated =
        FILTER(record, records_open(&lock),
               is_through(*record, door) && !same((*record)->decision.release, release));
    outdated_mark(outdated, time_now(), format("%s now shows CUDA %s", door, release));
    close(lock);

    /* A build that moves the door itself is not disturbed by that. */
    Strings fields = STRINGS(format("%lld", time_now()));
    EACH (process, process_ancestors())
        PUSH(fields, process_id(process));
    link_write(path_join(door, "moved"), join(fields, ","));
    /* Now any process that starts can be told to be younger than the move. */
    nanosleep(&(struct timespec){0, TICK}, NULL);
}

bool door_moved_under_build(const char *door)
{
    const Build *build = build_of_call();
    const Process *first = build->runner ? build->runner : build->owner;
    Strings fields = split(path_link(path_join(door, "moved")), ",");
    return first && fields.at && strtoll(fields.at[0], NULL, 10) >= process_start_time(first) &&
           !strings_have(fields, process_id(first));
}
