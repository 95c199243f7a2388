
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

static Downloads expected;
static long long *arrived; /* of each */
static time_t began;

void progress_expect(Downloads downloads)
{
    expected = FILTER(download, downloads, download->path && download->size);
    arrived = allocate(expected.count * sizeof *arrived);
    began = time(NULL);
}

/* A client keeps an archive under its name as it grows, or only the directory that it unpacks to.
 */
static int note_arrival(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    EACH (download, expected)
        if (kind != FTW_NS && after_prefix(path + place->base, path_name(download->path))) {
            long long *own = &arrived[download - expected.at];
            *own = MAX(*own, kind == FTW_D ? download->size : MIN(download->size, status->st_size));
            return FTW_SKIP_SUBTREE;
        }
    return FTW_CONTINUE;
}

static void show_progress(const Child *child, int seconds)
{
    (void)child;
    const char *elsewhere = variable("CONDA_PKGS_DIRS");
    EACH (folder,
          expected.count ? STRINGS(store_downloads(), before_any(elsewhere, ",")) : (Strings){0})
        nftw(*folder, note_arrival, OPEN_FOLDERS, FTW_PHYS | FTW_ACTIONRETVAL);
    long long done = 0, all = 0;
    EACH (download, expected) {
        done += arrived[download - expected.at];
        all += download->size;
    }
    if (!done)
        fprintf(stderr, CLEAR_LINE "  %d s\r", seconds);
    else if (done == all)
        fputs(CLEAR_LINE "  downloaded; unpacking\r", stderr);
    else
        fprintf(stderr, CLEAR_LINE "  %lld of %lld MB, about %lld s left\r", done / MEGABYTE,
                howmany(all, MEGABYTE), (time(NULL) - began) * (all - done) / done);
}

Outcome progress_ask(Child child)
{
    if (!isatty(STDERR_FILENO) || same(variable("TERM"), "dumb"))
        return child_ask(child);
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
