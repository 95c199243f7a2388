#include "shim/cuda_root/kept.h"

#include "shim/base/file.h"
#include "shim/base/path.h"
#include "shim/base/state.h"

#include <sys/time.h>
#include <unistd.h>

#define RECORDS "builds"

/* A record is a link whose target is these fields, a line each. */
enum { RELEASE, DOOR, BUILD, OBJECTS, FIELDS };

/* Clears the records of directories that are gone, as most of pip's are. */
static Strings fields_of(const char *record)
{
    Strings fields = split(path_link(record), "\n");
    if (fields.count == FIELDS && is_folder(fields.at[OBJECTS]))
        return fields;
    unlink(record);
    return (Strings){0};
}

static Strings all_records(void)
{
    const char *folder = state_path(RECORDS);
    Strings records = folder ? folder_names(folder) : (Strings){0}, whole = {0};
    EACH (name, records)
        if (**name != '.')
            PUSH(whole, path_join(folder, *name));
    return whole;
}

static size_t age(Strings files, const char *spared)
{
    size_t count = 0;
    struct stat status;
    EACH (file, files)
        if (lstat(*file, &status) == 0 && S_ISREG(status.st_mode) && status.st_mtime > 1 &&
            utimes(*file, (struct timeval[]){{1}, {1}}) == 0)
            count += !same(*file, spared);
    return count;
}

/* Without ninja, setuptools looks at the module's time and never at the objects'. */
static Strings modules_in(const char *build)
{
    Strings modules = {0};
    const char *folders = "build/lib*/";
    for (int depth = 0; depth < 8; depth++, folders = CONCAT(folders, "*/"))
        strings_extend(&modules, path_expand(build, CONCAT(folders, "*.so")));
    return modules;
}

static size_t retire(Kept kept, const char *spared)
{
    size_t count = 0;
    Strings records = all_records();
    EACH (record, records) {
        Strings fields = fields_of(*record);
        if (!fields.at ||
            !same(kept.build ? kept.build : kept.door, fields.at[kept.build ? BUILD : DOOR]) ||
            version_compare(version_at(fields.at[RELEASE]), kept.release) == 0)
            continue;
        size_t aged = age(path_expand(fields.at[OBJECTS], "*.o"), spared);
        if (after_prefix(fields.at[OBJECTS], path_join(fields.at[BUILD], "build/temp")))
            aged += age(modules_in(fields.at[BUILD]), NULL);
        if (aged)
            note(NOTICE, "what CUDA %s built in %s is now marked out of date", fields.at[RELEASE],
                 fields.at[BUILD]);
        count += aged;
        unlink(*record);
    }
    return count;
}

size_t kept_retire(Kept kept)
{
    return retire(kept, NULL);
}

size_t kept_record(Kept kept, const char *object)
{
    const char *objects = path_parent(object);
    const char *record = state_path(CONCAT(RECORDS "/", digest(STRINGS(kept.build, objects))));
    const char *text =
        join(STRINGS(version_text(kept.release), kept.door ? kept.door : "-", kept.build, objects),
             "\n");
    if (!record || same(path_link(record), text))
        return 0;
    size_t retired = retire(kept, object);
    link_write(record, text);
    return retired;
}

Strings kept_builds(void)
{
    Strings builds = {0}, records = all_records();
    EACH (record, records) {
        Strings fields = fields_of(*record);
        if (fields.at)
            PUSH(builds, fields.at[BUILD]);
    }
    return builds;
}
