#include "shim/base/terminal.h"

#include "shim/base/file.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

/* It stops on `done`, since a server that the child started may keep the terminal open. */
static void copy_until(int done, int from, int to)
{
    signal(SIGINT, SIG_IGN);
    struct pollfd watched[] = {{from, POLLIN}, {done, POLLIN}};
    char bytes[4 * KIB];
    for (ssize_t got; poll(watched, 2, -1) > 0 && watched[0].revents &&
                      (got = read(from, bytes, sizeof bytes)) > 0;)
        write_all(to, bytes, (size_t)got);
}

Terminal terminal_into(int capture)
{
    Terminal plain = {capture};
    int flags = O_RDWR | O_NOCTTY | O_CLOEXEC, done[2];
    int master = isatty(STDERR_FILENO) ? posix_openpt(flags) : -1;
    if (master < 0)
        return plain;
    int own = unlockpt(master) == 0 ? open(ptsname(master), flags) : -1;
    struct termios modes;
    struct winsize size;
    pid_t copier = -1;
    if (own > STDERR_FILENO && tcgetattr(own, &modes) == 0 && pipe2(done, O_CLOEXEC) == 0) {
        cfmakeraw(&modes);
        tcsetattr(own, TCSANOW, &modes);
        if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0)
            ioctl(own, TIOCSWINSZ, &size);
        if ((copier = fork()) == 0) {
            close(done[1]);
            copy_until(done[0], master, capture);
            _exit(0);
        }
        close(done[0]);
    }
    close(master);
    return copier > 0 ? (Terminal){own, done[1], copier} : plain;
}

void terminal_close(Terminal terminal)
{
    if (!terminal.copier)
        return;
    close(terminal.descriptor);
    close(terminal.done);
    waitpid(terminal.copier, NULL, 0);
}
