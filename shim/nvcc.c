/*
 * nvcc: the drop-in. It has no flags of its own.
 *
 * A map of the source. One call flows down this list:
 *
 *   config/          settings: the table of keys, the .nvccrc reader, the trust rule
 *   shim/arguments/  nvcc's grammar, and one command with its variables and options files
 *   shim/select/     which PyTorch is building, and which toolkit fits it
 *   shim/rewrite/    the pure rules: targets, macros, the project's flags
 *   shim/launch/     the plan, its announcement, and the exec or retry
 *
 * They stand on:
 *
 *   shim/base/       memory, text, files, child processes, messages
 *   shim/toolkit/    finding toolkits, their layouts and their facts
 *   shim/machine/    the processes above this one, the GPUs, the host compilers
 *   shim/reach/      views, the front door and compiler caches: how the rest of a build is reached
 *
 * shim/startup.c shortens the C library's start.
 * The command for people adds shim/cli/, shim/doctor/ and shim/fetch/; the import hook is python/.
 */
#include "shim/base/path.h"
#include "shim/base/self.h"
#include "shim/call/announce.h"
#include "shim/call/launch.h"
#include "shim/call/prepare.h"

int main(int argc, char **argv)
{
    Plan plan;
    Strings arguments = strings_from((const char *const *)argv + (argc > 0));
    refuse_on(&plan, plan_read(&plan, path_prefix(invoked_path()), arguments));

    Problem *unselected = plan_select(&plan);
    if (unselected && fetch_missing(&plan.settings, &plan.selection))
        unselected = plan_select(&plan);
    refuse_on(&plan, unselected);

    refuse_on(&plan, attend_door(&plan));
    refuse_on(&plan, plan_rewrite(&plan));
    launch(&plan);
}
