#include "shim/base/terminal.h"

#include "shim/base/file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

static int capture;

static void copy_output(const Child *child, int seconds)
{
    (void)seconds;
    char bytes[4 * KIB];
    for (ssize_t got; (got = read(child->watched, bytes, sizeof bytes)) > 0;)
        write_all(capture, bytes, (size_t)got);
}

Outcome terminal_run(Child child)
{
    int flags = O_RDWR | O_NOCTTY | O_CLOEXEC;
    int ours = child.errors && isatty(STDERR_FILENO) ? posix_openpt(flags | O_NONBLOCK) : -1;
    int theirs = ours > 0 && unlockpt(ours) == 0 ? open(ptsname(ours), flags) : -1;
    struct termios modes;
    struct winsize size;
    if (theirs > STDERR_FILENO && tcgetattr(theirs, &modes) == 0) {
        cfmakeraw(&modes);
        tcsetattr(theirs, TCSANOW, &modes);
        if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0)
            ioctl(theirs, TIOCSWINSZ, &size);
        capture = child.errors;
        child.output = child.output == capture ? theirs : child.output;
        child.errors = theirs;
        child.watched = ours;
        child.meanwhile = copy_output;
    }
    Outcome outcome = child_run(&child);
    if (child.watched)
        copy_output(&child, 0);
    close(theirs);
    close(ours);
    return outcome;
}
