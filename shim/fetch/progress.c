
#include "shim/fetch/fetching.h"

#include <ftw.h>

#define CLEAR_LINE "\r\033[K"

enum { LONGEST_REASON = 400, OPEN_FOLDERS = 32, BLOCK = 512 };

static long long counted;

static int count(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)path, (void)place;
    counted += kind == FTW_NS ? 0 : (long long)status->st_blocks * BLOCK;
    return 0;
}

long long bytes_on_disk(const char *folder)
{
    counted = 0;
    nftw(folder, count, OPEN_FOLDERS, FTW_PHYS);
    return counted;
}

static long long at_start, written;

static void show_progress(const Child *child, int seconds)
{
    (void)child;
    long long now = bytes_on_disk(store_downloads()) - at_start;
    written = MAX(now, written);
    fprintf(stderr, CLEAR_LINE "  %d s, %lld MB written\r", seconds, written / MEGABYTE);
}

Outcome progress_ask(Child child)
{
    if (!isatty(STDERR_FILENO) || same(variable("TERM"), "dumb"))
        return child_ask(child);
    at_start = bytes_on_disk(store_downloads());
    written = 0;
    child.meanwhile = show_progress;
    Outcome outcome = child_ask(child);
    fputs(CLEAR_LINE, stderr);
    return outcome;
}

const char *failure_line(const Outcome *outcome)
{
    Strings lines = split(outcome->text, "\r\n");
    const char *best = NULL;
    EACH (line, lines)
        if (*trim(*line) && !(best && matches_any(lower(best), "error* critical*")))
            best = trim(*line);
    return best ? format("%.*s", LONGEST_REASON, masked(best)) : outcome_text(outcome);
}
