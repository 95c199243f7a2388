/* Reading files without hanging, and changing them atomically. Failures leave errno set. */
#pragma once

#include "shim/base/text.h"

#include <sys/stat.h>
#include <sys/types.h>

enum { KIB = 1024, MIB = 1024 * KIB };

typedef struct {
    const char *text; /* NUL-terminated */
    size_t size;
    struct stat status;
} File;

/* Reads a regular file. errno is EFBIG past `limit` bytes, and ESPIPE for any other kind. */
bool file_read(const char *path, size_t limit, File *file);
/* The same from a descriptor, which is left at the file's end. */
bool file_read_open(int descriptor, size_t limit, File *file);
/* The same, for the text alone; NULL on failure. */
const char *file_text(const char *path, size_t limit);
/* Up to `size` first bytes of any kind of file. `text` is NULL on failure. */
File file_head(const char *path, size_t size);
/* The same into a buffer, for loops that must not use up the arena. "" on failure. */
void file_peek(const char *path, char *text, size_t room);
/* Why file_read failed, in words. */
const char *file_error(size_t limit);
/* Changes whenever the file does; "-" when there is none. */
const char *file_stamp(const char *path);

bool read_up_to(int descriptor, size_t limit, Text *text);
bool write_all(int descriptor, const char *bytes, size_t size);

/* A name beside `path` to build it under. Sweeps away what killed processes left there. */
const char *temporary_name(const char *path);
bool is_in_temporary(const char *path);
/* Readers see the old content or the new. Makes the directories above as needed. */
bool file_write(const char *path, const char *bytes, size_t size, mode_t mode);
/* The same, unless the file holds that text already. */
bool file_ensure(const char *path, const char *text, mode_t mode);
/* As file_write, for a user's file, which keeps its `old` owner and mode, and the links to it. */
bool file_replace(const char *path, const char *text, const struct stat *old);
/* Keeps the time of the last change. */
bool file_copy(const char *from, const char *to, mode_t mode);
/* Appends by one write to a file that only this user may read. Returns its new size, or -1. */
off_t file_append_private(const char *path, const char *text);
bool link_write(const char *path, const char *target);

bool make_folders(const char *path);
/* Never follows a link. A missing path counts as removed. */
bool remove_tree(const char *path);
/* Holds the lock until the descriptor closes; -1 on failure, or when busy and not to `wait`. */
int lock_file(const char *path, bool wait);
