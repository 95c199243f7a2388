/* Stands in for a compiler, so that a benchmark times only what runs in front of it. */
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "--version") == 0)
        puts("Cuda compilation tools, release " RELEASE ", V" RELEASE ".0");
    return 0;
}
