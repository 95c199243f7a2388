#include "shim/base/terminal.h"

#include "shim/base/file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

static int capture;
static bool is_shown;

static void copy_output(const Child *child, int seconds)
{
    (void)seconds;
    char bytes[4 * KIB];
    for (ssize_t got; (got = read(child->watched, bytes, sizeof bytes)) > 0;) {
        write_all(capture, bytes, (size_t)got);
        if (is_shown)
            write_all(STDERR_FILENO, bytes, (size_t)got);
    }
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
    child.meanwhile = copy_output;
    Outcome outcome = child_run(&child);
    copy_output(&child, 0);
    close(ends[0]);
    close(ends[1]);
    return outcome;
}

Outcome terminal_run(Child child)
{
    int ends[2];
    return child.errors && open_terminal(ends) ? run_through(child, ends) : child_run(&child);
}

Outcome terminal_relay(Child child, int copy)
{
    int ends[2];
    struct stat output, errors;
    if (fstat(STDOUT_FILENO, &output) != 0 || fstat(STDERR_FILENO, &errors) != 0 ||
        (!open_terminal(ends) && (isatty(STDERR_FILENO) || pipe2(ends, O_CLOEXEC) != 0)))
        return child_run(&child);
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    /* Where both streams go to one place, they must keep their order. */
    child.output = output.st_dev == errors.st_dev && output.st_ino == errors.st_ino ? copy : 0;
    child.errors = copy;
    is_shown = true;
    return run_through(child, ends);
}
