#include "shim/install/install.h"

enum { LARGEST_PLAN = 16 * MIB, MINUTE = 60 };

static Time began;
static pid_t runner; /* the text is worked out in a child of it */

static const char *duration_text(Time time)
{
    long long seconds = time / SECOND;
    return seconds < MINUTE ? format("%lld s", seconds)
                            : format("%lld min %lld s", seconds / MINUTE, seconds % MINUTE);
}

static Records own_records(void)
{
    return FILTER(record, records_load(), same((*record)->line, build_of_call()->line));
}

static size_t files_done(Records records)
{
    size_t count = 0;
    EACH (record, records)
        count += record_count_since(*record, LISTED_OBJECT, began);
    return count;
}

/* Installers unpack a source archive under a name of their own. */
static const char *package_in(const char *root)
{
    const char *info = file_head(path_join(root, "PKG-INFO"), KIB).text;
    const char *name = before_any(after_marker(info, "\nName: "), "\r\n");
    Strings eggs = path_expand(root, "*.egg-info");
    return name ? name : eggs.at ? stem_of(eggs.at[0]) : path_name(root);
}

/* side_by_side.py lists the objects of a whole package. Else only ninja's file tells how many. */
static const char *plan_of(const Record *record)
{
    EACH (name, STRINGS("nvcc-shim.objects", "build.ninja"))
        for (const char *directory = record->directory;
             path_within(directory, record->root) && !same(directory, "/");
             directory = path_parent(directory))
            if (path_exists(path_join(directory, *name)))
                return path_join(directory, *name);
    return NULL;
}

static const char *share_done(const Record *record)
{
    const char *plan = plan_of(record);
    if (!plan)
        return NULL;
    const char *directory = path_parent(plan);
    const Time started = MAX(file_time(plan), began);
    size_t all = 0, done = 0, kept = 0;
    Time latest = started;
    EACH (row, split(file_text(plan, LARGEST_PLAN), "\n")) {
        const char *output = before_any(after_prefix(*row, "build "), ":");
        if (!output || !ends_with(output, ".o"))
            continue;
        Time written = file_time(path_from(directory, replace_all(output, "$ ", " ")));
        all++;
        latest = MAX(latest, written);
        done += written >= started;
        kept += written > SECOND && written < started;
    }
    if (!all)
        return NULL;
    /* At the pace up to the latest file, so that the time left does not grow while one is slow. */
    Time pace = done ? (latest - started) / (Time)done : 0;
    Time left = latest + pace * (Time)(all - done - kept) - time_now();
    return format("%zu of %zu files%s", done + kept, all,
                  left >= SECOND ? CONCAT(", about ", duration_text(left), " left") : "");
}

void progress_begin(void)
{
    began = time_now() - TICK;
    runner = getpid();
}

const char *progress_text(void)
{
    Records records = own_records();
    const Record *latest = NULL;
    EACH (record, records)
        if (process_life((*record)->owner) == LIFE_RUNNING && !*(*record)->is_of_run &&
            (!latest || file_time((*record)->directory) > file_time(latest->directory)))
            latest = *record;
    if (!latest)
        return NULL;
    const char *share = share_done(latest);
    return format(MESSAGE_PREFIX "%s: %s, %s of memory", printable(package_in(latest->root)),
                  share ? share : format("%zu compiled so far", files_done(records)),
                  size_text(family_memory(runner)));
}

const char *progress_summary(void)
{
    size_t count = files_done(own_records());
    return count ? format("compiled %zu %s; the line took %s", count, count == 1 ? "file" : "files",
                          duration_text(time_now() - began))
                 : NULL;
}
