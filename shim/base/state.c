#include "shim/base/state.h"

#include "shim/base/file.h"
#include "shim/base/path.h"

#include <errno.h>

/* A release that changes any record takes the next number, so that releases can share a directory.
 */
#define CACHE_FOLDER "cache/2/"

enum { LARGEST_RECORD = 4 * KIB };

const char *state_path(const char *name)
{
    const char *folder = variable("NVCC_SHIM_HOME");
    if (folder)
        return path_absolute(path_join(folder, name));
    folder = xdg_folder("XDG_DATA_HOME", ".local/share");
    return folder ? path_from(folder, CONCAT("nvcc-shim/", name)) : NULL;
}

Problem *state_problem(const char *what)
{
    const char *cause = strerror(errno), *folder = state_path("");
    Problem *problem =
        folder ? problem_new("state-directory", "cannot write %s in %s: %s", what, folder, cause)
               : problem_new("state-directory", "cannot write %s: HOME is not set", what);
    return problem_fix(problem, "export NVCC_SHIM_HOME=/a/writable/directory");
}

/* Each field ends with a NUL, and the last field is a digest of the others. */
Strings cache_decode(const char *bytes, size_t size)
{
    Strings fields = {0};
    if (!size || bytes[size - 1])
        return fields;
    for (const char *field = bytes; field < bytes + size; field += strlen(field) + 1)
        PUSH(fields, field);
    if (!fields.at)
        return fields;
    const char *check = fields.at[--fields.count];
    fields.at[fields.count] = NULL;
    return same(check, digest(fields)) ? fields : (Strings){0};
}

Text cache_encode(Strings fields)
{
    Text record = {0};
    EACH (field, fields)
        text_add(&record, *field, strlen(*field) + 1);
    const char *check = digest(fields);
    text_add(&record, check, strlen(check) + 1);
    return record;
}

Strings cache_load(const char *name)
{
    const char *path = state_path(CONCAT(CACHE_FOLDER, name));
    File record = path ? file_head(path, LARGEST_RECORD) : (File){0};
    return cache_decode(record.text, record.size);
}

void cache_store(const char *name, Strings fields)
{
    const char *path = state_path(CONCAT(CACHE_FOLDER, name));
    Text record = cache_encode(fields);
    if (path && record.count <= LARGEST_RECORD)
        file_write(path, record.at, record.count, 0666);
}
