#include "shim/base/child.h"

#include "shim/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PROBE_SECONDS = 10, LARGEST_CAPTURE = 256 * MIB };

static bool same_variable(const char *a, const char *b)
{
    size_t size = strcspn(a, "=");
    return strncmp(a, b, size) == 0 && (b[size] == '=' || !b[size]);
}

static char *const *changed_environment(Strings changes)
{
    if (!changes.count)
        return environ;
    Strings entries = {0};
    RESERVE(entries, changes.count);
    for (char **entry = environ; *entry; entry++) {
        bool replaced = false;
        EACH (change, changes)
            replaced |= same_variable(*change, *entry);
        if (!replaced)
            PUSH(entries, *entry);
    }
    EACH (change, changes)
        if (strchr(*change, '='))
            PUSH(entries, *change);
    return (char *const *)entries.at;
}

/* execvpe, because like a shell it can run a script that has no #! line. */
void child_exec(const Child *child)
{
    execvpe(child->program ? child->program : child->words.at[0], (char *const *)child->words.at,
            changed_environment(child->changes));
}

/* What a child must get back, since waiting for it changes both. */
typedef struct {
    sigset_t mask;
    struct sigaction on_child;
} Signals;

static bool prepare(const Child *child, const Signals *original)
{
    prctl(PR_SET_PDEATHSIG, child->seconds ? SIGKILL : SIGTERM);
    if (child->seconds) {
        setpgid(0, 0);
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    }
    if (child->input)
        dup2(child->input, STDIN_FILENO);
    if (child->output)
        dup2(child->output, STDOUT_FILENO);
    if (child->errors)
        dup2(child->errors, STDERR_FILENO);
    if (original->on_child.sa_handler == SIG_IGN)
        sigaction(SIGCHLD, &original->on_child, NULL);
    sigprocmask(SIG_SETMASK, &original->mask, NULL);
    return !child->folder || chdir(child->folder) == 0;
}

/* Only a failure to start puts anything into `report`. */
static noreturn void become(const Child *child, const Signals *original, int report)
{
    report = fcntl(report, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (prepare(child, original))
        child_exec(child);
    write_all(report, (const char *)&errno, sizeof errno);
    _exit(127);
}

/*
 * fork would add a tenth to a warm call, and posix_spawn cannot make a child die with its parent.
 * But vfork waits for the exec, which on a lost disk would outlast a child's time limit.
 */
static pid_t start(const Child *child, const Signals *original, int report)
{
    // NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
    pid_t pid = child->seconds ? fork() : vfork();
    if (pid == 0)
        become(child, original, report);
    // NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
    return pid;
}

static bool is_ignored(int number)
{
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

static void wait_for(pid_t pid, int seconds, const sigset_t *awaited, Outcome *outcome)
{
    struct timespec limit = {.tv_sec = seconds};
    for (;;) {
        siginfo_t sender;
        int number = sigtimedwait(awaited, &sender, seconds ? &limit : NULL);
        if (number == SIGCHLD) {
            if (waitpid(pid, &outcome->status, WNOHANG) != 0)
                return;
        } else if (number < 0) {
            if (errno != EAGAIN)
                continue;
            /* One that is stuck in the GPU's driver, or on a lost disk, outlives even SIGKILL. */
            if (outcome->timed_out)
                return;
            outcome->timed_out = true;
            outcome->status = SIGKILL;
            kill(-pid, SIGKILL);
            limit.tv_sec = 1;
        } else if (!is_ignored(number)) {
            outcome->signal = number;
            if (seconds)
                kill(-pid, SIGKILL);
            else if (sender.si_code != SI_KERNEL) /* the terminal signals the child itself */
                kill(pid, number);
        }
    }
}

Outcome child_run(const Child *child)
{
    static const int waited_for[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    sigset_t awaited;
    sigemptyset(&awaited);
    for (size_t i = 0; i < LENGTH(waited_for); i++)
        sigaddset(&awaited, waited_for[i]);
    int report[2];
    if (pipe2(report, O_CLOEXEC | O_NONBLOCK) != 0)
        return (Outcome){.error = errno};
    Signals original;
    sigprocmask(SIG_BLOCK, &awaited, &original.mask);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &original.on_child);

    pid_t pid = start(child, &original, report[1]);
    Outcome outcome = {.error = pid < 0 ? errno : 0};
    if (pid > 0)
        wait_for(pid, child->seconds, &awaited, &outcome);
    int error;
    if (read(report[0], &error, sizeof error) == sizeof error)
        outcome.error = error;
    close(report[0]);
    close(report[1]);
    outcome.succeeded = !outcome.error && outcome.status == 0;

    if (original.on_child.sa_handler == SIG_IGN)
        sigaction(SIGCHLD, &original.on_child, NULL);
    sigprocmask(SIG_SETMASK, &original.mask, NULL);
    return outcome;
}

Outcome child_ask(Child child)
{
    child.output = capture_open();
    if (child.output < 0)
        return (Outcome){.error = errno, .text = ""};
    if (!child.errors)
        child.errors = child.output;
    Outcome outcome = child_run(&child);
    if (outcome.signal)
        exit_like(&(Outcome){.status = outcome.signal});
    outcome.text = text_string(capture_read(child.output));
    close(child.output);
    return outcome;
}

Outcome child_probe(Strings words, Strings changes)
{
    Child child = {.words = words, .folder = "/", .seconds = PROBE_SECONDS};
    strings_extend(&child.changes, changes);
    PUSH(child.changes, "LC_ALL=C");
    return child_ask(child);
}

bool outcome_was_cut_short(const Outcome *outcome)
{
    return outcome->timed_out || WIFSIGNALED(outcome->status);
}

const char *outcome_text(const Outcome *outcome)
{
    if (outcome->error)
        return strerror(outcome->error);
    if (outcome->timed_out)
        return "no answer in time";
    if (WIFSIGNALED(outcome->status))
        return format("killed by signal %d", WTERMSIG(outcome->status));
    return format("exit status %d", WEXITSTATUS(outcome->status));
}

void exit_like(const Outcome *outcome)
{
    /* Nothing is buffered, so libc's clean-up would only cost time. */
    if (!WIFSIGNALED(outcome->status))
        _exit(WEXITSTATUS(outcome->status));
    int number = WTERMSIG(outcome->status);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    setrlimit(RLIMIT_CORE,
              &(struct rlimit){0}); /* a core of the shim would overwrite the child's */
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    exit(128 + number);
}

int capture_open(void)
{
    int capture = memfd_create("nvcc-shim", MFD_CLOEXEC);
    if (capture < 0 || capture > STDERR_FILENO)
        return capture;
    /* One of the standard streams was closed; do not stand in for it. */
    int moved = fcntl(capture, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(capture);
    return moved;
}

Text capture_read(int capture)
{
    Text text = {0};
    off_t end = lseek(capture, 0, SEEK_END);
    if (end <= 0)
        return text;
    size_t size = end < LARGEST_CAPTURE ? (size_t)end : LARGEST_CAPTURE;
    RESERVE(text, size);
    ssize_t got = pread(capture, text.at, size, 0);
    text.count = got > 0 ? (size_t)got : 0;
    return text;
}
