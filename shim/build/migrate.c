#include "shim/build/builds.h"

/* The target of a link, a line each. */
enum { RELEASE, DOOR, ROOT, DIRECTORY, FIELDS };

/* An object is the build's if it is newer than the link and has a source; one alone is a doubt. */
static void list_outputs(const Record *record, Time since)
{
    Set sources = source_stems(record->root);
    bool is_setuptools = after_prefix(record->directory, path_join(record->root, "build/temp"));
    EACH (file, files_under(record->root))
        if (is_setuptools && is_module_path(record->root, *file) && file_time(*file) >= since)
            record_list(record, LISTED_PRODUCT, *file);
    EACH (object, path_expand(record->directory, "*.o")) {
        bool is_new = file_time(*object) >= since, has_source = set_has(&sources, stem_of(*object));
        if (is_setuptools || (is_new && has_source))
            record_list(record, LISTED_OBJECT, *object);
        else if (is_new || has_source)
            record_list(record, LISTED_UNSEEN, *object);
    }
}

void migrate_links(void)
{
    EACH (name, folder_names(state_path(RECORDS))) {
        struct stat status;
        const char *link = state_path(path_join(RECORDS, *name));
        Strings fields = split(strchr(*name, '.') ? NULL : path_link(link), "\n");
        if (fields.count != FIELDS || lstat(link, &status) != 0)
            continue;
        const char *unknown = UNKNOWN_PART;
        Record record =
            record_of(fields.at[DIRECTORY], fields.at[ROOT],
                      (Decision){fields.at[RELEASE], "", unknown, unknown, unknown, unknown});
        record.door = same(fields.at[DOOR], "-") ? "" : fields.at[DOOR];
        record.names_door = *record.door ? YES : "";
        record.is_tree = YES;
        record.started = format("%lld", time_of(status.st_mtim));
        record.watched_since = format("%lld", time_now());
        if (is_folder(record.directory)) {
            record_store(&record);
            list_outputs(&record, time_of(status.st_mtim));
        }
        /* An older install that shares the state directory reads it under any name. */
        rename(link, CONCAT(link, ".migrated"));
    }
}
