#include "shim/build/builds.h"

#include <sys/time.h>

Records records_open(int *lock)
{
    const char *path = state_path(RECORDS "/.lock");
    *lock = path ? lock_file(path, true) : -1;
    if (path)
        migrate_links();
    return records_load();
}

/* Make takes a time of 0 for a file that is missing. */
static Strings back_date(const Record *record, Listed kind, const char *cause)
{
    Strings files = record_files(record, kind);
    EACH (file, files) {
        if (kind == LISTED_OBJECT && *record->is_dateless)
            unlink(*file);
        else if (utimes(*file, (struct timeval[]){{1}, {1}}) != 0)
            continue;
        if (kind == LISTED_OBJECT)
            record_list(record, LISTED_OUTDATED, *file);
        record_unlist(record, kind, *file);
    }
    if (files.count)
        note(NOTICE, "what was built in %s is now marked out of date: %s", record->root, cause);
    return files;
}

Strings outdated_mark(Records records, Time until, const char *cause)
{
    Strings objects = {0};
    unseen_collect(records, until);
    EACH (record, records) {
        strings_extend(&objects, back_date(*record, LISTED_OBJECT, cause));
        back_date(*record, LISTED_PRODUCT, cause);
    }
    const Process *parent = process_ancestors().at;
    if (objects.count && parent->pid && process_is_shell(parent))
        running_add(process_id(parent), FACT_MARKED, STRINGS(YES));
    return objects;
}
