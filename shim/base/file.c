#include "shim/base/file.h"

#include "shim/base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/utsname.h>
#include <unistd.h>

#define TEMPORARY ".partial-"

/* O_NONBLOCK keeps a FIFO from stalling the open. */
static int open_to_read(const char *path)
{
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

static bool fail_with(int error)
{
    errno = error;
    return false;
}

static bool is_readable(const struct stat *status, size_t limit)
{
    if (!S_ISREG(status->st_mode))
        return fail_with(S_ISDIR(status->st_mode) ? EISDIR : ESPIPE);
    return (size_t)status->st_size <= limit || fail_with(EFBIG);
}

/* The files in /proc state no size, and come a page at a time. */
bool read_up_to(int descriptor, size_t limit, Text *text)
{
    struct stat status;
    size_t expected = fstat(descriptor, &status) == 0 ? (size_t)status.st_size : 0;
    ssize_t got;
    RESERVE(*text, MIN(limit, expected ? expected : KIB));
    do {
        RESERVE(*text, 1);
        got =
            read(descriptor, text->at + text->count, MIN(limit, text->capacity - 1) - text->count);
        text->count += (size_t)MAX(got, 0);
    } while (got > 0);
    return got == 0;
}

bool file_read_open(int descriptor, size_t limit, File *file)
{
    Text text = {0};
    /* Trust rests on the status, so it must be that of the very file that is read. */
    bool is_read = fstat(descriptor, &file->status) == 0 && is_readable(&file->status, limit) &&
                   read_up_to(descriptor, limit, &text);
    file->text = text.at;
    file->size = text.count;
    return is_read;
}

bool file_read(const char *path, size_t limit, File *file)
{
    /* Merely opening a FIFO would release its writer, so look first. */
    if (stat(path, &file->status) != 0 || !is_readable(&file->status, limit))
        return false;
    int descriptor = open_to_read(path);
    bool is_read = descriptor >= 0 && file_read_open(descriptor, limit, file);
    return descriptor >= 0 && close(descriptor) == 0 && is_read;
}

const char *file_text(const char *path, size_t limit)
{
    File file;
    return file_read(path, limit, &file) ? file.text : NULL;
}

File file_head(const char *path, size_t size)
{
    Text text = {0};
    int descriptor = open_to_read(path);
    bool is_read = descriptor >= 0 && read_up_to(descriptor, size, &text);
    close(descriptor);
    return is_read ? (File){text.at, text.count} : (File){0};
}

void file_peek(const char *path, char *text, size_t room)
{
    int descriptor = open_to_read(path);
    ssize_t size = descriptor < 0 ? 0 : read(descriptor, text, room - 1);
    text[size > 0 ? size : 0] = 0;
    close(descriptor);
}

const char *file_error(size_t limit)
{
    if (errno == EFBIG)
        return format("it is larger than %zu MiB", limit / MIB);
    if (errno == ELOOP)
        return "its links form a loop";
    return errno == ESPIPE ? "it is not a regular file" : strerror(errno);
}

/* No device number: it differs between the hosts that share a home directory. */
const char *file_stamp(const char *path)
{
    struct stat s;
    if (stat(path, &s) != 0)
        return "-";
    return format("%llu:%lld:%lld.%ld", (unsigned long long)s.st_ino, (long long)s.st_size,
                  (long long)s.st_mtim.tv_sec, s.st_mtim.tv_nsec);
}

bool write_all(int descriptor, const char *bytes, size_t size)
{
    while (size) {
        ssize_t written = write(descriptor, bytes, size);
        if (written < 0 && errno == EAGAIN)
            usleep(1000);
        else if (written < 0 && errno != EINTR)
            return false;
        if (written > 0) {
            bytes += written;
            size -= (size_t)written;
        }
    }
    return true;
}

const char *temporary_name(const char *path)
{
    struct utsname host;
    uname(&host);
    const char *folder = path_parent(path);
    const char *prefix = format(TEMPORARY "%.8s-", digest(STRINGS(host.nodename)));
    EACH (name, folder_names(folder)) {
        const char *owner = after_prefix(*name, prefix);
        int pid = owner ? take_number(&owner) : -1;
        if (pid > 0 && (pid == getpid() || (kill(pid, 0) != 0 && errno == ESRCH)))
            remove_tree(path_join(folder, *name));
    }
    return path_join(folder, format("%s%d", prefix, getpid()));
}

bool is_in_temporary(const char *path)
{
    return strstr(path, "/" TEMPORARY);
}

static bool publish(const char *temporary, const char *path, bool complete)
{
    if (complete && rename(temporary, path) == 0)
        return true;
    int error = errno;
    unlink(temporary);
    return fail_with(error);
}

static bool write_whole(const char *path, const char *bytes, size_t size, mode_t mode,
                        const struct stat *like)
{
    const char *temporary = temporary_name(path);
    int descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (descriptor < 0)
        return false;
    bool complete = write_all(descriptor, bytes, size);
    if (complete && like)
        complete =
            (fchown(descriptor, like->st_uid, like->st_gid) == 0 || like->st_uid == geteuid()) &&
            fchmod(descriptor, like->st_mode & 0777) == 0;
    complete &= close(descriptor) == 0;
    return publish(temporary, path, complete);
}

bool file_write(const char *path, const char *bytes, size_t size, mode_t mode)
{
    return make_folders(path_parent(path)) && write_whole(path, bytes, size, mode, NULL);
}

bool file_ensure(const char *path, const char *text, mode_t mode)
{
    return same(file_text(path, strlen(text)), text) || file_write(path, text, strlen(text), mode);
}

bool file_replace(const char *path, const char *text, const struct stat *old)
{
    const char *real = path_real(path);
    return real && access(real, W_OK) == 0 && write_whole(real, text, strlen(text), 0600, old);
}

bool file_copy(const char *from, const char *to, mode_t mode)
{
    File file;
    return file_read(from, 64 * (size_t)MIB, &file) && file_write(to, file.text, file.size, mode) &&
           utimensat(AT_FDCWD, to, (struct timespec[]){file.status.st_atim, file.status.st_mtim},
                     0) == 0;
}

off_t file_append_private(const char *path, const char *text)
{
    int flags = O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK | O_NOCTTY;
    int descriptor = open(path, flags, 0600);
    if (descriptor < 0)
        return -1;
    /* A terminal, or the file that /dev/stderr stands for, is not ours to change. */
    struct stat status;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
        !matches_any(path, "/dev/std* /dev/fd/* /proc/*"))
        fchmod(descriptor, 0600);
    bool is_written = write_all(descriptor, text, strlen(text));
    off_t end = is_written ? MAX(lseek(descriptor, 0, SEEK_CUR), 0) : -1;
    close(descriptor);
    return end;
}

bool link_write(const char *path, const char *target)
{
    if (!make_folders(path_parent(path)))
        return false;
    const char *temporary = temporary_name(path);
    return publish(temporary, path, symlink(target, temporary) == 0);
}

bool make_folders(const char *path)
{
    if (mkdir(path, 0777) == 0 || errno == EEXIST)
        return true;
    if (errno != ENOENT || same(path, path_parent(path)) || !make_folders(path_parent(path)))
        return false;
    return mkdir(path, 0777) == 0 || errno == EEXIST;
}

bool remove_tree(const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return errno == ENOENT;
    if (!S_ISDIR(status.st_mode))
        return unlink(path) == 0;
    chmod(path, S_IRWXU);
    EACH (name, folder_names(path))
        remove_tree(path_join(path, *name));
    return rmdir(path) == 0;
}

int lock_file(const char *path, bool wait)
{
    int flags = O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW;
    int descriptor = make_folders(path_parent(path)) ? open(path, flags, 0666) : -1;
    /* A file system without locks is no reason to stop a build. */
    if (descriptor >= 0 && flock(descriptor, LOCK_EX | (wait ? 0 : LOCK_NB)) != 0 &&
        errno == EWOULDBLOCK) {
        close(descriptor);
        errno = EWOULDBLOCK;
        return -1;
    }
    return descriptor;
}
