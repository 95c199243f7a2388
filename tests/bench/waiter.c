/* Runs its arguments and waits: the least that anything which can retry a compile must do. */
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc > 1 && vfork() == 0) { // NOLINT(clang-analyzer-security.*.vfork)
        execv(argv[1], argv + 1);
        _exit(127);
    }
    int status;
    _exit(wait(&status) < 0 || status != 0);
}
