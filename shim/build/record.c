#include "shim/build/builds.h"

/*
 * A record is a directory. HEADER holds its fields, and each kind of file has a directory of links,
 * named for the file and reading "STAMP\nPATH". So a compile costs the same however many there are.
 */
#define HEADER "record"
static const char *const kinds[LISTED_KINDS] = {"objects", "products", "outdated",
                                                "unseen",  "writing",  "modules"};

static Strings fields_of(const Record *record, size_t size)
{
    return (Strings){(const char **)record, size / sizeof(char *)};
}

Record record_of(const char *directory, const char *root, Decision decision)
{
    Record record = {directory, root, root, .decision = decision};
    EACH (field, fields_of(&record, sizeof record))
        *field = *field ? *field : "";
    return record;
}

static const char *place_of(const Record *record, const char *name)
{
    return state_path(
        CONCAT(RECORDS, "/", digest(fields_of(record, offsetof(Record, owner))), ".record/", name));
}

static Record *read_header(const char *path)
{
    File file = path ? file_head(path, MIB) : (File){0};
    Strings fields = cache_decode(file.text, file.size);
    return fields.count == sizeof(Record) / sizeof(char *) ? (Record *)fields.at : NULL;
}

Records records_load(void)
{
    Records records = {0};
    const char *top = state_path(RECORDS);
    EACH (name, top ? folder_names(top) : (Strings){0})
        if (ends_with(*name, ".record"))
            PUSH(records, read_header(path_join(path_join(top, *name), HEADER)));
    return FILTER(record, records, *record);
}

Record *record_stored(const Record *record)
{
    return read_header(place_of(record, HEADER));
}

/* A state directory may be shared with hosts that have other disks. */
static bool is_abandoned(const Record *record)
{
    const Time year = SECOND * 60 * 60 * 24 * 365;
    bool is_in_tree = *record->is_tree && path_within(record->directory, record->root);
    return !is_folder(is_in_tree ? record->root : record->directory) &&
           (process_life(record->owner) != LIFE_UNKNOWN ||
            strtoll(record->started, NULL, 10) < time_now() - year);
}

void record_store(const Record *record)
{
    const char *path = place_of(record, HEADER);
    Text text = cache_encode(fields_of(record, sizeof *record));
    /* Most of pip's directories are gone after one build. */
    EACH (other, path && !path_exists(path) ? records_load() : (Records){0})
        if (is_abandoned(*other))
            remove_tree(place_of(*other, ""));
    if (path)
        file_write(path, text.at, text.count, 0600);
}

bool record_prune(const Record *record)
{
    for (Listed kind = 0; kind < LISTED_MODULE; kind++)
        if (record_files(record, kind).count)
            return false;
    return remove_tree(place_of(record, ""));
}

static const char *entry_of(const Record *record, Listed kind, const char *path)
{
    return place_of(record, path_join(kinds[kind], digest(STRINGS(path))));
}

void record_unlist(const Record *record, Listed kind, const char *path)
{
    const char *entry = entry_of(record, kind, path);
    if (entry)
        unlink(entry);
}

void record_list(const Record *record, Listed kind, const char *path)
{
    const char *entry = entry_of(record, kind, path);
    const char *stamp = kind == LISTED_WRITING ? process_own_id() : file_stamp(path);
    record_unlist(record, kind, path);
    if (entry && stamp && make_folders(path_parent(entry)))
        (void)!symlink(CONCAT(stamp, "\n", path), entry);
}

/* The file that the entry lists, if that is as it was. */
static const char *unchanged_file(const char *entry, Listed kind)
{
    const char *text = path_link(entry), *stamp = before_any(text, "\n"),
               *path = after_marker(text, "\n");
    if (!path || kind == LISTED_MODULE)
        return path;
    bool holds = kind == LISTED_WRITING ? process_life(stamp) == LIFE_RUNNING
                                        : path_exists(path) && same(stamp, file_stamp(path));
    return holds ? path : NULL;
}

static Strings entries_of(const Record *record, Listed kind)
{
    const char *directory = place_of(record, kinds[kind]);
    Strings entries = directory ? folder_names(directory) : (Strings){0};
    EACH (entry, entries)
        *entry = path_join(directory, *entry);
    return entries;
}

Strings record_files(const Record *record, Listed kind)
{
    Strings paths = {0};
    EACH (entry, entries_of(record, kind)) {
        const char *path = unchanged_file(*entry, kind);
        if (path)
            PUSH(paths, path);
        else
            unlink(*entry);
    }
    return paths;
}

Strings records_files(Records records, Listed kind)
{
    Strings files = {0};
    EACH (record, records)
        strings_extend(&files, record_files(*record, kind));
    return files;
}

bool record_has(const Record *record, Listed kind, const char *path)
{
    const char *entry = entry_of(record, kind, path);
    return entry && same(unchanged_file(entry, kind), path);
}

static Time time_of_entry(const char *entry)
{
    struct stat status;
    return entry && lstat(entry, &status) == 0 ? time_of(status.st_mtim) : 0;
}

Time record_listed_at(const Record *record, Listed kind, const char *path)
{
    return time_of_entry(entry_of(record, kind, path));
}

size_t record_count_since(const Record *record, Listed kind, Time since)
{
    return FILTER(entry, entries_of(record, kind), time_of_entry(*entry) >= since).count;
}

Strings record_stamps(const Record *record, Listed kind)
{
    Strings stamps = {0};
    EACH (entry, entries_of(record, kind))
        EXTEND(stamps, STRINGS(before_any(path_link(*entry), "\n")));
    return stamps;
}
