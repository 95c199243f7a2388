#include "shim/base/terminal.h"

#include "shim/base/file.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

/* These make sure of a row below the cursor, go there, clear it, and come back. */
#define ROW_BELOW "\033D\033M\0337\033[B\r\033[K"
#define BACK "\0338"

enum { SECONDS_BETWEEN_LOG_LINES = 60, USUAL_WIDTH = 80 };

static int capture;
static const char *(*ask_status)(void); /* NULL while the output is held back */
static void (*own_meanwhile)(const Child *child, int seconds);
static char status[KIB];
static bool is_drawn, is_mid_line;

/* The child's own spinner keeps its row and its cursor. */
static void draw(const char *text)
{
    struct winsize size = {0};
    if ((is_drawn || *text) && ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0)
        dprintf(STDERR_FILENO, ROW_BELOW "%.*s" BACK, (size.ws_col ? size.ws_col : USUAL_WIDTH) - 1,
                text);
    is_drawn = *text;
}

/* It is worked out in a child, since this process never frees what it allocates. */
static void renew_status(void)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return;
    pid_t pid = fork();
    if (pid == 0) {
        const char *text = ask_status();
        _exit(text && !write_all(ends[1], text, strlen(text)));
    }
    close(ends[1]);
    ssize_t got = read(ends[0], status, sizeof status - 1);
    status[got > 0 ? got : 0] = 0;
    close(ends[0]);
    if (pid > 0)
        waitpid(pid, NULL, 0);
}

static void show_status(void)
{
    static time_t asked;
    bool is_terminal = isatty(STDERR_FILENO) && !same(variable("TERM"), "dumb");
    asked = asked ? asked : time(NULL);
    bool is_due = time(NULL) - asked >= (is_terminal ? 1 : SECONDS_BETWEEN_LOG_LINES);
    if (is_due && (is_terminal || !is_mid_line)) {
        asked = time(NULL);
        renew_status();
        if (!is_terminal && *status)
            dprintf(STDERR_FILENO, "%s\n", status);
    }
    if (is_terminal && (is_due || !is_drawn))
        draw(status);
}

static void copy_output(const Child *child)
{
    char bytes[4 * KIB];
    for (ssize_t got; (got = read(child->watched, bytes, sizeof bytes)) > 0;) {
        write_all(capture, bytes, (size_t)got);
        if (!ask_status)
            continue;
        draw("");
        write_all(STDERR_FILENO, bytes, (size_t)got);
        is_mid_line = bytes[got - 1] != '\n';
    }
}

static void attend(const Child *child, int seconds)
{
    if (own_meanwhile)
        own_meanwhile(child, seconds);
    copy_output(child);
    if (ask_status)
        show_status();
}

/* Where stderr is a terminal: our end, and the child's, of another that is as large. */
static bool open_terminal(int ends[2])
{
    int flags = O_RDWR | O_NOCTTY | O_CLOEXEC;
    ends[0] = isatty(STDERR_FILENO) ? posix_openpt(flags | O_NONBLOCK) : -1;
    ends[1] = ends[0] > 0 && unlockpt(ends[0]) == 0 ? open(ptsname(ends[0]), flags) : -1;
    struct termios modes;
    struct winsize size;
    if (ends[1] <= STDERR_FILENO || tcgetattr(ends[1], &modes) != 0)
        return false;
    cfmakeraw(&modes);
    tcsetattr(ends[1], TCSANOW, &modes);
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0)
        ioctl(ends[1], TIOCSWINSZ, &size);
    return true;
}

static Outcome run_through(Child child, const int ends[2])
{
    capture = child.errors;
    child.output = child.output == capture ? ends[1] : child.output;
    child.errors = ends[1];
    child.watched = ends[0];
    own_meanwhile = child.meanwhile;
    child.meanwhile = attend;
    Outcome outcome = child_run(&child);
    copy_output(&child);
    draw("");
    close(ends[0]);
    close(ends[1]);
    return outcome;
}

bool streams_are_one(void)
{
    struct stat output, errors;
    return fstat(STDOUT_FILENO, &output) == 0 && fstat(STDERR_FILENO, &errors) == 0 &&
           output.st_dev == errors.st_dev && output.st_ino == errors.st_ino;
}

Outcome terminal_run(Child child)
{
    int ends[2];
    return child.errors && open_terminal(ends) ? run_through(child, ends) : child_run(&child);
}

Outcome terminal_relay(Child child, int copy, const char *(*status_text)(void))
{
    int ends[2];
    if (fcntl(STDOUT_FILENO, F_GETFD) < 0 || fcntl(STDERR_FILENO, F_GETFD) < 0 ||
        (!open_terminal(ends) && (isatty(STDERR_FILENO) || pipe2(ends, O_CLOEXEC) != 0)))
        return child_run(&child);
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    child.output = streams_are_one() ? copy : 0;
    child.errors = copy;
    ask_status = status_text;
    return run_through(child, ends);
}
