/* usage: watched PYTHON COMMAND...   Runs it between a snapshot and its check, for test_watch.py.
 */
#include "shim/check/check.h"

int main(int argc, char **argv)
{
    Settings settings;
    stop_on(settings_load(&settings, (Strings){0}));
    if (argc < 3)
        return 2;
    Child child = {.words = strings_from((const char *const *)argv + 2)};
    Snapshot before = snapshot_take(argv[1]);
    Outcome outcome = child_run(&child);
    EACH (problem, snapshot_check(&before, child.words, &settings))
        say("%s: %s", (*problem)->id, (*problem)->what);
    exit_like(&outcome);
}
