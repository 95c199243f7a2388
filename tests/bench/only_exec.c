/* The least that any wrapper can cost. */
#include <unistd.h>

int main(int argc, char **argv)
{
    (void)argc;
    argv[0] = COMPILER;
    execv(COMPILER, argv);
    return 127;
}
