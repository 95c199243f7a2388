#include "shim/call/told.h"

#include "shim/base/file.h"
#include "shim/base/path.h"
#include "shim/base/set.h"
#include "shim/base/state.h"
#include "shim/context/variables.h"
#include "shim/system/build.h"

#include <unistd.h>

/* Holds the identity of run's stderr, a comma, and its process. */
#define RUN_VARIABLE "_NVCC_SHIM_RUN"
#define RECORDS "cache/told"

/* A record is named for the build's process. Each entry is one of these marks, a text and a NUL. */
enum { SHOWN = '+', WAITING = '-', LARGEST_RECORD = MIB };

static const char *own_stream(void)
{
    struct stat status;
    return fstat(STDERR_FILENO, &status) == 0
               ? format("%llx:%llx,", (unsigned long long)status.st_dev,
                        (unsigned long long)status.st_ino)
               : ",";
}

/* A cache's server outlives the run that started it, and keeps its variables. */
const char *told_living_run(void)
{
    const char *id = after_marker(variable(RUN_VARIABLE), ",");
    return id && !strchr(id, '/') && process_life(id) == LIFE_RUNNING ? id : NULL;
}

static bool has_stream_of_run(void)
{
    return variable(RUN_VARIABLE) && after_prefix(variable(RUN_VARIABLE), own_stream());
}

bool told_by_run(const char *run)
{
    return run && !has_stream_of_run();
}

/* `id` is that of the living run, if there is one. */
static const char *record_path(const char *id)
{
    const Build *build = id ? NULL : build_of_call();
    if (build && !build->is_loose)
        id = process_id(build->installer ? build->installer : build->owner);
    return id ? state_path(CONCAT(RECORDS "/", id)) : NULL;
}

static Strings entries_in(File record)
{
    Strings entries = {0};
    for (size_t at = 0; at < record.size; at += strlen(record.text + at) + 1)
        if (record.text[at])
            PUSH(entries, record.text + at);
    return entries;
}

static void sweep(const char *folder)
{
    Strings names = folder_names(folder);
    EACH (name, names)
        if (process_life(*name) == LIFE_ENDED)
            unlink(path_join(folder, *name));
}

Strings told_first_time(const char *run, Strings texts)
{
    const char *path = record_path(run);
    int lock = path ? lock_file(path, true) : -1;
    File record;
    if (lock < 0 || !file_read_open(lock, LARGEST_RECORD, &record)) {
        close(lock);
        return set_of(texts).items;
    }
    if (!record.size)
        sweep(path_parent(path));
    Strings entries = entries_in(record), fresh = {0};
    Set known = {0};
    EACH (entry, entries)
        set_add(&known, *entry + 1);
    Text added = {0};
    char mark = told_by_run(run) ? WAITING : SHOWN;
    EACH (text, texts)
        if (set_add(&known, *text)) {
            PUSH(fresh, *text);
            PUSH(added, mark);
            text_add(&added, *text, strlen(*text) + 1);
        }
    if (record.size + added.count <= LARGEST_RECORD)
        write_all(lock, added.at, added.count);
    close(lock);
    return fresh;
}

void told_begin_run(void)
{
    const char *id = process_own_id();
    variable_set(RUN_VARIABLE, id ? CONCAT(own_stream(), id) : NULL);
}

Strings told_end_run(void)
{
    const char *run = told_living_run(), *path = run ? record_path(run) : NULL;
    File record;
    Strings waiting = {0}, entries = path && file_read(path, LARGEST_RECORD, &record)
                                         ? entries_in(record)
                                         : (Strings){0};
    EACH (entry, entries)
        if (**entry == WAITING)
            PUSH(waiting, *entry + 1);
    if (path)
        unlink(path);
    return waiting;
}
