/*
 * A place in the queue is a lock on a range of one file, so it dies with its process. The range
 * starts at the time of asking, and its length is the memory in MiB. A compile starts when it
 * fits beside all that asked before it. When they or it have grown so that it no longer fits, it is
 * ended, and waits again in the same place.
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

/* A process has one place at a time, since its locks on one file would merge. */
static struct {
    const Claim *claim;
    int queue;
    off_t start, need;
    Load limit;
    bool gave_way;
} place;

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
    char text[KIB];
    snprintf(text, sizeof text, "/proc/%d/stat", pid);
    file_peek(text, text, sizeof text);
    const char *name_end = strrchr(text, ')');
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

static void remember(const char *kind, uint64_t peak)
{
    if (kind && peak > peak_of(kind))
        cache_store(CONCAT("memory-", kind), "", format("%zu", (size_t)peak));
}

/* The next file, or the next second of this one, may take more than any so far. */
static uint64_t with_margin(uint64_t peak)
{
    return peak + peak / 4;
}

static off_t need_of(const Claim *claim)
{
    uint64_t peak = claim->kind ? peak_of(claim->kind) : 0;
    return in_mebibytes((peak ? with_margin(peak) : claim->guess) *
                        (uint64_t)MAX(claim->threads, 1));
}

static void resize(off_t need)
{
    set_lock(place.queue, F_WRLCK, place.start, need);
    set_lock(place.queue, F_UNLCK, place.start + need, SPAN - need);
    place.need = need;
}

static Load load_up_to_here(void)
{
    Load load = {place.need, 1};
    add_places(place.queue, 0, place.start, place.limit, &load);
    return load;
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

/* False where files cannot be locked. */
static bool take_place(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    place.start = (time_of(now) / (SECOND / 1000) + 1) * SPAN;
    place.need = need_of(place.claim);
    for (; !set_lock(place.queue, F_WRLCK, place.start, place.need); place.start += SPAN)
        if (errno != EAGAIN && errno != EACCES)
            return false;
    place.limit = limit_of(place.queue, place.claim->budget, load_up_to_here().count == 1);
    return true;
}

static void wait_for_turn(void)
{
    off_t least = place.gave_way ? place.need : 0;
    for (int look = 1;; look++) {
        Load load = load_up_to_here();
        if (load.count == 1 || is_within(load, place.limit))
            return;
        usleep(1000 * 1000 / LOOKS_A_SECOND);
        /* Others of its kind may have shown meanwhile what they need. */
        if (look % LOOKS_A_SECOND == 0)
            resize(MAX(need_of(place.claim), least));
    }
}

static void watch_memory(const Child *child, int seconds)
{
    (void)child;
    if (!seconds || place.gave_way)
        return;
    uint64_t used = family_memory(getpid());
    if (in_mebibytes(used) > place.need) {
        resize(in_mebibytes(with_margin(used)));
        remember(place.claim->kind, used / (uint64_t)MAX(place.claim->threads, 1));
    }
    Load load = load_up_to_here();
    place.gave_way = load.count > 1 && load.mebibytes > place.limit.mebibytes;
    if (place.gave_way)
        family_end();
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

static bool empty_capture(int capture)
{
    return ftruncate(capture, 0) == 0 && lseek(capture, 0, SEEK_SET) == 0;
}

static bool forget_output(const Child *child)
{
    return empty_capture(child->errors) && empty_capture(child->output);
}

static Outcome run_in_turn(const Claim *claim, Child child)
{
    place.claim = claim;
    place.queue = open_queue();
    place.limit = (Load){0};
    place.gave_way = false;
    bool has_place = place.queue >= 0 && take_place();
    child.meanwhile = has_place ? watch_memory : NULL;
    Outcome outcome;
    do {
        if (has_place)
            wait_for_turn();
        place.gave_way = false;
        outcome = terminal_run(child);
    } while (place.gave_way && !outcome.signal && forget_output(&child));
    close(place.queue);
    return outcome;
}

Outcome share_run(Claim claim, Child child)
{
    if (variable(SHARED_VARIABLE) || (!claim.budget.memory && !claim.budget.processors))
        return terminal_run(child);
    PUSH(child.changes, SHARED_VARIABLE "=1");
    Outcome outcome = run_in_turn(&claim, child);
    if (claim.budget.memory && was_killed(&outcome, &child) && forget_output(&child))
        outcome = run_in_turn(&(Claim){claim.budget, .guess = UINT64_MAX}, child);
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    if (outcome.succeeded)
        remember(claim.kind, (uint64_t)usage.ru_maxrss * KIB);
    return outcome;
}
