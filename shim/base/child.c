#include "shim/base/child.h"

#include "shim/base/file.h"
#include "shim/base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PROBE_SECONDS = 10, LARGEST_CAPTURE = 256 * MIB };

static char *const *changed_environment(Strings changes)
{
    Strings entries = {0};
    RESERVE(entries, 0);
    for (char **entry = environ; *entry; entry++)
        if (!FIND(change, changes, same(before_any(*change, "="), before_any(*entry, "="))))
            PUSH(entries, *entry);
    strings_extend(&entries, FILTER(change, changes, strchr(*change, '=')));
    return (char *const *)entries.at;
}

/* execvpe, because like a shell it can run a script that has no #! line. */
void child_exec(const Child *child)
{
    execvpe(child->program ? child->program : child->words.at[0], (char *const *)child->words.at,
            changed_environment(child->changes));
}

static int fork_function(const Child *child, const sigset_t *mask, pid_t *pid)
{
    if ((*pid = fork()) != 0)
        return *pid < 0 ? errno : 0;
    sigprocmask(SIG_SETMASK, mask, NULL);
    _exit(child->function(child->argument));
}

/* Returns 0 or an errno. */
static int spawn(const Child *child, const sigset_t *mask, pid_t *pid)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    if (child->seconds)
        posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    const int streams[] = {child->input, child->output, child->errors};
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (streams[stream])
            posix_spawn_file_actions_adddup2(&files, streams[stream], stream);
    posix_spawnattr_t traits;
    posix_spawnattr_init(&traits);
    posix_spawnattr_setsigmask(&traits, mask);
    posix_spawnattr_setflags(&traits,
                             POSIX_SPAWN_SETSIGMASK | (child->seconds ? POSIX_SPAWN_SETPGROUP : 0));

    const char *program = child->program ? child->program : child->words.at[0];
    char *const *environment = changed_environment(child->changes);
    int error =
        posix_spawnp(pid, program, &files, &traits, (char *const *)child->words.at, environment);
    /* A shell runs a script that has no #! line, and so must we. */
    if (error == ENOEXEC) {
        Strings words = STRINGS("sh", find_program(program));
        strings_extend(&words, strings_from(child->words.at + 1));
        error = posix_spawn(pid, "/bin/sh", &files, &traits, (char *const *)words.at, environment);
    }
    posix_spawn_file_actions_destroy(&files);
    return error;
}

/* posix_spawn itself can change the directory only from glibc 2.29 on, which RHEL 8 lacks. */
static int spawn_in_folder(const Child *child, const sigset_t *mask, pid_t *pid)
{
    if (!child->folder)
        return spawn(child, mask, pid);
    int here = open(".", O_PATH | O_CLOEXEC);
    int error = chdir(child->folder) == 0 ? spawn(child, mask, pid) : errno;
    if (here >= 0 && fchdir(here) != 0)
        abort();
    close(here);
    return error;
}

/* The child is signalled when either end of this pipe closes, as at this process's death. */
static void tether(pid_t pid, int number, int ends[2])
{
    if (pipe2(ends, O_CLOEXEC) != 0)
        return;
    for (int end = 0; end < 2; end++) {
        fcntl(ends[end], F_SETOWN, pid);
        fcntl(ends[end], F_SETSIG, number);
        fcntl(ends[end], F_SETFL, O_ASYNC);
    }
}

static void pass_signals_on(int signals, const Child *child, pid_t pid, Outcome *outcome)
{
    for (struct signalfd_siginfo got; read(signals, &got, sizeof got) > 0;) {
        struct sigaction action;
        sigaction((int)got.ssi_signo, NULL, &action);
        if (got.ssi_signo == SIGCHLD || action.sa_handler == SIG_IGN)
            continue;
        outcome->signal = (int)got.ssi_signo;
        if (child->seconds)
            kill(-pid, SIGKILL);
        else if (got.ssi_code != SI_KERNEL) /* the terminal signals the child itself */
            kill(pid, outcome->signal);
    }
}

static void wait_for(const Child *child, pid_t pid, const sigset_t *awaited, Outcome *outcome)
{
    int ends[2] = {-1, -1}, signals = signalfd(-1, awaited, SFD_CLOEXEC | SFD_NONBLOCK),
        seconds = 0;
    tether(pid, child->seconds ? SIGKILL : SIGTERM, ends);
    struct pollfd watched[] = {{signals, POLLIN}, {child->watched ? child->watched : -1, POLLIN}};
    do {
        seconds += poll(watched, LENGTH(watched), 1000) == 0;
        if (child->meanwhile)
            child->meanwhile(child, seconds);
        pass_signals_on(signals, child, pid, outcome);
        if (child->seconds && seconds >= child->seconds) {
            *outcome = (Outcome){.status = SIGKILL, .signal = outcome->signal, .timed_out = true};
            kill(-pid, SIGKILL);
        }
        /* One that is stuck in the GPU's driver, or on a lost disk, outlives even SIGKILL. */
    } while (waitpid(pid, &outcome->status, WNOHANG) == 0 &&
             !(outcome->timed_out && seconds > child->seconds));
    close(ends[0]);
    close(ends[1]);
    close(signals);
}

Outcome child_run(const Child *child)
{
    static const int waited_for[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    sigset_t awaited, original;
    sigemptyset(&awaited);
    EACH (number, ROWS(waited_for))
        sigaddset(&awaited, *number);
    sigprocmask(SIG_BLOCK, &awaited, &original);
    signal(SIGCHLD, SIG_DFL); /* while it is ignored, a child leaves no status */
    pid_t pid = 0;
    Outcome outcome = {
        .error = (child->function ? fork_function : spawn_in_folder)(child, &original, &pid)};
    if (!outcome.error)
        wait_for(child, pid, &awaited, &outcome);
    outcome.succeeded = !outcome.error && outcome.status == 0;
    sigprocmask(SIG_SETMASK, &original, NULL);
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

static void (*last_action)(void);
static pid_t last_actor;

static void tidy_up(void)
{
    if (last_actor == getpid())
        last_action();
}

void exit_tidily(void (*action)(void))
{
    last_action = action;
    last_actor = getpid();
    atexit(tidy_up);
}

void exit_like(const Outcome *outcome)
{
    tidy_up();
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
    if (lseek(capture, 0, SEEK_SET) == 0)
        read_up_to(capture, LARGEST_CAPTURE, &text);
    if (lseek(capture, 0, SEEK_END) > LARGEST_CAPTURE)
        text_append(&text, "\nnvcc-shim: the output past 256 MiB is left out\n");
    return text;
}
