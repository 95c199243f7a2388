/* `help cures`: the table. */
#include "shim/cli/cli.h"
#include "shim/cure/cures.h"

static void print_rows(bool of_advice)
{
    EACH (cure, cures_read())
        if (is_advice(cure) == of_advice)
            printf("\n%s\n  message: %s\n  cause:   %s\n  fix:     %s\n", cure->name, cure->message,
                   cure->cause, cure->fix);
}

void help_cures(void)
{
    puts("Cured: after one of these errors the shim compiles again with an edited command. The\n"
         "fix is the change to the package that would make the cure needless.");
    print_rows(false);
    puts("\nExplained: these get a hint, and `nvcc-shim doctor FILE` finds them in a log.");
    print_rows(true);
}
