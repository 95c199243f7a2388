#include "shim/fetch/progress.h"

#include "shim/base/report.h"
#include "shim/base/secret.h"
#include "shim/fetch/offer.h"
#include "shim/fetch/store.h"

#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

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

static noreturn void tick(const char *folder)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    long long before = bytes_on_disk(folder), written = 0;
    for (int seconds = 1;; seconds++) {
        sleep(1);
        long long now = bytes_on_disk(folder) - before;
        written = now > written ? now : written;
        fprintf(stderr, CLEAR_LINE "  %d s, %lld MB written\r", seconds, written / MEGABYTE);
    }
}

Outcome progress_ask(Child child)
{
    pid_t ticker = isatty(STDERR_FILENO) && !same(variable("TERM"), "dumb") ? fork() : -1;
    if (ticker == 0)
        tick(store_downloads());
    Outcome outcome = child_ask(child);
    if (ticker > 0) {
        kill(ticker, SIGKILL);
        waitpid(ticker, NULL, 0);
        fputs(CLEAR_LINE, stderr);
    }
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
