#include "shim/base/journal.h"

#include "shim/base/file.h"
#include "shim/base/path.h"
#include "shim/base/quote.h"
#include "shim/base/secret.h"
#include "shim/base/state.h"

#include <bsd/stdlib.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#define CURRENT "journal"
#define OLDER "journal.old"
#define CLEANED "journal-cleaned"

enum { ROTATE_AT = 256 * KIB, LONGEST_LINE = 2 * KIB, LONGEST_ENTRY = 32 * KIB };

static const char *bounded(const char *text)
{
    text = printable(text);
    return strlen(text) > LONGEST_LINE ? CONCAT(slice(text, LONGEST_LINE), "...") : text;
}

/* Earlier releases wrote secrets down. Returns the lines without them. */
static Strings cleaned_lines(const char *path)
{
    Strings lines = split(file_text(path, 16 * (size_t)MIB), "\n");
    bool held_secret = false;
    EACH (line, lines) {
        const char *clean = masked(*line);
        held_secret |= !same(clean, *line);
        *line = clean;
    }
    const char *text = CONCAT(join(lines, "\n"), "\n");
    if (held_secret && !file_write(path, text, strlen(text), 0600))
        unlink(path);
    else if (lines.count)
        chmod(path, 0600);
    return lines;
}

Journal journal_read(void)
{
    Journal journal = {0};
    EACH (path, STRINGS(state_path(OLDER), state_path(CURRENT)))
        EACH (line, cleaned_lines(*path)) {
            Strings fields = split(*line, "\t");
            if (fields.count == 3)
                PUSH(journal, {(time_t)strtonum(fields.at[0], 0, LLONG_MAX, NULL), fields.at[1],
                               fields.at[2]});
        }
    return journal;
}

void journal_append(const char *subject, Strings lines)
{
    /* doctor's test compile is no part of the user's builds. */
    const char *path = lines.count && !is_in_temporary(subject) ? state_path(CURRENT) : NULL;
    if (!path || path_link(path) || !make_folders(path_parent(path)))
        return;
    if (!cache_load(CLEANED, "")) {
        journal_read();
        remove_tree(state_path("cache/told")); /* 0.2.0's notices, which may hold secrets too */
        cache_store(CLEANED, "", "");
    }
    const char *lead = format("%lld\t%s\t", (long long)time(NULL), bounded(subject));
    Text entry = {0};
    EACH (line, lines)
        if (entry.count < LONGEST_ENTRY)
            text_append(&entry, CONCAT(lead, bounded(*line), "\n"));
    /* Of the calls that write at once, only the one that crosses the limit rotates. */
    off_t end = file_append_private(path, text_string(entry));
    if (end >= ROTATE_AT && (end - (off_t)entry.count < ROTATE_AT || end >= 2 * (off_t)ROTATE_AT))
        rename(path, state_path(OLDER));
}
