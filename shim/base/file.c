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

bool file_read_open(int descriptor, size_t limit, File *file)
{
    /* Trust rests on the status, so it must be that of the very file that is read. */
    if (fstat(descriptor, &file->status) != 0 || !is_readable(&file->status, limit))
        return false;
    size_t size = (size_t)file->status.st_size;
    char *text = allocate(size + 1);
    ssize_t got = 1;
    for (file->size = 0; file->size < size && got > 0; file->size += got > 0 ? (size_t)got : 0)
        got = read(descriptor, text + file->size, size - file->size);
    file->text = text;
    return got >= 0;
}

bool file_read(const char *path, size_t limit, File *file)
{
    /* Merely opening a FIFO would release its writer, so look first. */
    if (stat(path, &file->status) != 0 || !is_readable(&file->status, limit))
        return false;
    int descriptor = open_to_read(path);
    if (descriptor < 0)
        return false;
    bool is_read = file_read_open(descriptor, limit, file);
    int error = errno;
    close(descriptor);
    return is_read || fail_with(error);
}

const char *file_text(const char *path, size_t limit)
{
    File file;
    return file_read(path, limit, &file) ? file.text : NULL;
}

ssize_t file_head_into(const char *path, char *bytes, size_t size)
{
    int descriptor = open_to_read(path);
    if (descriptor < 0)
        return -1;
    ssize_t got = read(descriptor, bytes, size);
    close(descriptor);
    return got;
}

File file_head(const char *path, size_t size)
{
    /* Copying out of the stack touches fewer pages than an allocation for each read. */
    char usual[4 * KIB];
    char *bytes = size <= sizeof usual ? usual : allocate(size + 1);
    ssize_t got = file_head_into(path, bytes, size);
    return got < 0 ? (File){0}
                   : (File){bytes == usual ? slice(bytes, (size_t)got) : bytes, (size_t)got};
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
    Strings names = folder_names(folder);
    EACH (name, names) {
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

bool file_write(const char *path, const char *bytes, size_t size, mode_t mode)
{
    if (!make_folders(path_parent(path)))
        return false;
    const char *temporary = temporary_name(path);
    int descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (descriptor < 0)
        return false;
    bool complete = write_all(descriptor, bytes, size);
    complete &= close(descriptor) == 0;
    return publish(temporary, path, complete);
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
    Strings names = folder_names(path);
    EACH (name, names)
        remove_tree(path_join(path, *name));
    return rmdir(path) == 0;
}

int lock_file(const char *path, bool wait)
{
    make_folders(path_parent(path));
    int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    /* A file system without locks is no reason to stop a build. */
    if (descriptor >= 0 && flock(descriptor, LOCK_EX | (wait ? 0 : LOCK_NB)) != 0 &&
        errno == EWOULDBLOCK) {
        close(descriptor);
        errno = EWOULDBLOCK;
        return -1;
    }
    return descriptor;
}
