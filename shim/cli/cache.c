/* `cache`: the finished objects that later builds reuse. */
#include "shim/cli/cli.h"
#include "shim/fetch/fetching.h"
#include "shim/speed/speed.h"

int command_cache(const Invocation *invocation)
{
    const char *folder = state_path(OBJECTS_FOLDER), *ccache = objects_ccache();
    if (!folder || (invocation->options[CLI_CLEAR] && !remove_tree(folder)))
        stop(state_problem("the cache of objects"));
    printf("%s: %s of at most " OBJECTS_SIZE "\n", printable(folder),
           size_text((uint64_t)bytes_on_disk(folder)));
    if (ccache)
        printf("kept by %s\n", printable(ccache));
    else
        printf("nothing is kept, since ccache is not installed; fix: %s\n",
               with_own_command(FETCH_CCACHE));
    return 0;
}
