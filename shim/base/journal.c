#include "shim/base/journal.h"

#include "shim/base/file.h"
#include "shim/base/path.h"
#include "shim/base/quote.h"
#include "shim/base/state.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define CURRENT "journal"
#define OLDER "journal.old"

enum { ROTATE_AT = 256 * KIB, LONGEST_LINE = 2 * KIB, LONGEST_ENTRY = 32 * KIB };

static const char *bounded(const char *text)
{
    text = printable(text);
    return strlen(text) > LONGEST_LINE ? CONCAT(slice(text, LONGEST_LINE), "...") : text;
}

void journal_append(const char *subject, Strings lines)
{
    /* doctor's test compile is no part of the user's builds. */
    const char *path = lines.count && !is_in_temporary(subject) ? state_path(CURRENT) : NULL;
    if (!path)
        return;
    const char *lead = CONCAT(format("%lld", (long long)time(NULL)), "\t", bounded(subject), "\t");
    Text entry = {0};
    EACH (line, lines)
        if (entry.count < LONGEST_ENTRY)
            text_append(&entry, CONCAT(lead, bounded(*line), "\n"));

    int flags = O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW;
    int descriptor = open(path, flags, 0600);
    if (descriptor < 0 && errno == ENOENT && make_folders(path_parent(path)))
        descriptor = open(path, flags, 0600);
    if (descriptor < 0)
        return;
    /* Of the calls that write at once, only the one that crosses the limit rotates. */
    off_t end = write(descriptor, entry.at, entry.count) > 0 ? lseek(descriptor, 0, SEEK_CUR) : 0;
    if (end >= ROTATE_AT && (end - (off_t)entry.count < ROTATE_AT || end >= 2 * (off_t)ROTATE_AT))
        rename(path, state_path(OLDER));
    close(descriptor);
}

Journal journal_read(void)
{
    Journal journal = {0};
    Strings paths = STRINGS(state_path(OLDER), state_path(CURRENT));
    EACH (path, paths) {
        Strings lines = split(file_text(*path, 16 * (size_t)MIB), "\n");
        EACH (line, lines) {
            Strings fields = split(*line, "\t");
            if (fields.count == 3)
                PUSH(journal,
                     {(time_t)strtoll(fields.at[0], NULL, 10), fields.at[1], fields.at[2]});
        }
    }
    return journal;
}
