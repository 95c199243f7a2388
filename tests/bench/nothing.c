/* Stands in for nvcc or g++, so that a benchmark times only what runs in front of it. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], "-c") == 0)
            return 0;
    if (!strstr(argv[0], "nvcc")) {
        argv[0] = "/usr/bin/g++";
        return execv(argv[0], argv);
    }
    if (argc == 2 && strcmp(argv[1], "--version") == 0)
        puts("Cuda compilation tools, release " IDLE_RELEASE ", V" IDLE_RELEASE ".0");
    return 0;
}
