/*
 * A place in the queue is a lock on a range of one file, so it dies with its process. The range
 * starts at the time of asking, and its length is the memory in MiB. A compile starts when it
 * fits beside all that asked before it.
 */
#include "shim/speed/speed.h"

#include <sched.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <sys/wait.h>

/* Tells a shim behind a wrapper script not to wait for the share of the one in front. */
#define SHARED_VARIABLE "_NVCC_SHIM_SHARED"

enum { SPAN = 1 << 24, LOOKS_A_SECOND = 25 };

typedef struct {
    off_t mebibytes;
    int count;
} Load;

/* A batch system gives each job processors and memory of its own. */
static int open_queue(void)
{
    struct utsname machine;
    cpu_set_t set = {0};
    uname(&machine);
    sched_getaffinity(0, sizeof set, &set);
    Strings parts = STRINGS(machine.nodename);
    for (int processor = 0; processor < CPU_SETSIZE; processor++)
        if (CPU_ISSET(processor, &set))
            PUSH(parts, format("%d", processor));
    const char *path = state_path(CONCAT("shares/", digest(parts)));
    return path && make_folders(path_parent(path)) ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600)
                                                   : -1;
}

static bool set_lock(int queue, short type, off_t start, off_t length)
{
    return fcntl(queue, F_SETLK, &(struct flock){type, SEEK_SET, start, length}) == 0;
}

/* As after Ctrl-Z. This runs many times a second, so it takes nothing from the arena. */
static bool is_stopped(pid_t pid)
{
    char text[KIB] = {0};
    snprintf(text, sizeof text, "/proc/%d/stat", pid);
    int file = open(text, O_RDONLY | O_CLOEXEC);
    ssize_t size = file < 0 ? 0 : read(file, text, sizeof text - 1);
    close(file);
    const char *name_end = size > 0 ? memrchr(text, ')', (size_t)size) : NULL;
    return name_end && after_prefix(name_end, ") T");
}

static bool is_within(Load load, Load limit)
{
    return load.mebibytes <= limit.mebibytes && load.count <= limit.count;
}

/* The kernel names any one lock of a range. */
static void add_places(int queue, off_t start, off_t end, Load limit, Load *load)
{
    struct flock found = {F_WRLCK, SEEK_SET, start, end - start};
    if (start >= end || (load->count > 1 && !is_within(*load, limit)) ||
        fcntl(queue, F_GETLK, &found) != 0 || found.l_type == F_UNLCK)
        return;
    if (!is_stopped(found.l_pid))
        *load = (Load){load->mebibytes + found.l_len, load->count + 1};
    add_places(queue, start, found.l_start, limit, load);
    add_places(queue, found.l_start + SPAN, end, limit, load);
}

static off_t in_mebibytes(uint64_t bytes)
{
    return (off_t)MIN(bytes / MIB + 1, SPAN - 1);
}

static uint64_t peak_of(const char *kind)
{
    const char *peak = cache_load(CONCAT("memory-", kind), "");
    return peak ? strtoull(peak, NULL, 10) : 0;
}

/* The next file may be larger than any so far. */
static off_t need_of(const Claim *claim)
{
    uint64_t peak = claim->kind ? peak_of(claim->kind) : 0;
    return in_mebibytes((peak ? peak + peak / 4 : claim->guess) * (uint64_t)MAX(claim->threads, 1));
}

/* What was free when the queue was last empty is the most that all its compiles can have. */
static Load limit_of(int queue, Budget budget, bool is_first)
{
    uint64_t earlier = 0;
    if (budget.is_measured && (is_first ? pwrite(queue, &budget.memory, sizeof earlier, 0)
                                        : pread(queue, &earlier, sizeof earlier, 0)) < 0)
        earlier = 0;
    return (Load){budget.memory ? in_mebibytes(MAX(budget.memory, earlier)) : INT64_MAX,
                  budget.processors ? budget.processors : INT_MAX};
}

/* Where files cannot be locked, nothing waits. */
static void wait_for_share(int queue, const Claim *claim)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    off_t place = (time_of(now) / (SECOND / 1000) + 1) * SPAN, need = need_of(claim);
    for (; !set_lock(queue, F_WRLCK, place, need); place += SPAN)
        if (errno != EAGAIN && errno != EACCES)
            return;
    Load limit = {0};
    for (int look = 0;; look++) {
        Load load = {need, 1};
        add_places(queue, 0, place, limit, &load);
        if (!look)
            limit = limit_of(queue, claim->budget, load.count == 1);
        if (load.count == 1 || (look && is_within(load, limit)))
            return;
        if (look)
            usleep(1000 * 1000 / LOOKS_A_SECOND);
        /* Others of its kind may have ended meanwhile. A need that grew would stall the running. */
        if (look % (2 * LOOKS_A_SECOND) == 0 && need_of(claim) < need) {
            need = need_of(claim);
            set_lock(queue, F_UNLCK, place + need, SPAN - need);
        }
    }
}

/* Shells, nvcc and gcc each turn the death of a child into an exit of their own. */
static bool was_killed(const Outcome *outcome, const Child *child)
{
    if (outcome->succeeded || outcome->signal || outcome->error)
        return false;
    if (WIFSIGNALED(outcome->status))
        return WTERMSIG(outcome->status) == SIGKILL;
    const char *errors = text_string(capture_read(child->errors));
    return WEXITSTATUS(outcome->status) == 128 + SIGKILL ||
           strstr(errors, "Killed signal terminated program") || strstr(errors, "signal 9 (");
}

static Outcome run_in_turn(const Claim *claim, Child child)
{
    int queue = open_queue();
    if (queue >= 0)
        wait_for_share(queue, claim);
    Outcome outcome = terminal_run(child);
    close(queue);
    return outcome;
}

static bool empty_capture(int capture)
{
    return ftruncate(capture, 0) == 0 && lseek(capture, 0, SEEK_SET) == 0;
}

Outcome share_run(Claim claim, Child child)
{
    if (variable(SHARED_VARIABLE) || (!claim.budget.memory && !claim.budget.processors))
        return terminal_run(child);
    PUSH(child.changes, SHARED_VARIABLE "=1");
    Outcome outcome = run_in_turn(&claim, child);
    if (claim.budget.memory && was_killed(&outcome, &child) && empty_capture(child.errors) &&
        empty_capture(child.output))
        outcome = run_in_turn(&(Claim){claim.budget, .guess = UINT64_MAX}, child);
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    uint64_t peak = (uint64_t)usage.ru_maxrss * KIB;
    if (outcome.succeeded && peak > peak_of(claim.kind))
        cache_store(CONCAT("memory-", claim.kind), "", format("%zu", (size_t)peak));
    return outcome;
}
