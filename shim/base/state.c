#include "shim/base/state.h"

#include "shim/base/file.h"
#include "shim/base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* A release that changes any record takes the next number, so releases can share a directory. */
#define CACHE_FOLDER "cache/3/"

/* More than a small compile takes, which on failure has removed its own files again. */
enum { LEAST_ROOM = 16 * MIB };

const char *state_path(const char *name)
{
    const char *folder = variable("NVCC_SHIM_HOME");
    if (folder)
        return path_absolute(path_join(folder, name));
    folder = xdg_folder("XDG_DATA_HOME", ".local/share");
    return folder ? path_from(folder, CONCAT("nvcc-shim/", name)) : NULL;
}

static int error_in_writing(const char *folder)
{
    while (!is_folder(folder) && !same(folder, path_parent(folder)))
        folder = path_parent(folder);
    char *path = (char *)path_join(folder, ".nvcc-shim-XXXXXX");
    int file = mkstemp(path);
    if (file < 0)
        return errno;
    unlink(path);
    int error = posix_fallocate(file, 0, LEAST_ROOM);
    close(file);
    return error;
}

Problem *disk_problem(const char *what, Disk disk, const char *output)
{
    static const int full[] = {ENOSPC, EDQUOT};
    const char *folder = disk == STATE_DISK ? state_path("") : variable("TMPDIR");
    folder = folder ? folder : "/tmp";
    int own = error_in_writing(folder);
    const int *error = FIND(each, ROWS(full), *each == own || strstr(output, strerror(*each)));
    if (!error)
        return NULL;
    return problem_fix(
        problem_new("disk-full", "cannot write %s in %s: %s", what, folder, strerror(*error)),
        "make room there, or export %s=/a/directory/with/room",
        disk == STATE_DISK ? "NVCC_SHIM_HOME" : "TMPDIR");
}

Problem *state_problem(const char *what)
{
    const char *cause = strerror(errno), *folder = state_path("");
    Problem *problem = folder ? disk_problem(what, STATE_DISK, cause) : NULL;
    if (problem)
        return problem;
    problem = folder
                  ? problem_new("state-directory", "cannot write %s in %s: %s", what, folder, cause)
                  : problem_new("state-directory", "cannot write %s: HOME is not set", what);
    return problem_fix(problem, "export NVCC_SHIM_HOME=/a/writable/directory");
}

/* Each field ends with a NUL, and the last field is a digest of the others. */
Strings cache_decode(const char *bytes, size_t size)
{
    Strings fields = size && !bytes[size - 1] ? split_at_nuls(bytes, size) : (Strings){0};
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

const char *cache_load(const char *name, const char *stamp)
{
    const char *path = state_path(CONCAT(CACHE_FOLDER, name));
    File record = path ? file_head(path, MIB) : (File){0};
    Strings fields = cache_decode(record.text, record.size);
    return fields.count == 2 && same(fields.at[0], stamp) ? fields.at[1] : NULL;
}

void cache_store(const char *name, const char *stamp, const char *answer)
{
    const char *path = state_path(CONCAT(CACHE_FOLDER, name));
    Text record = cache_encode(STRINGS(stamp, answer));
    if (path)
        file_write(path, record.at, record.count, 0666);
}
