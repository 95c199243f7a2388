#include "shim/call/launch.h"

#include "shim/call/announce.h"
#include "shim/call/attempt.h"
#include "shim/call/retry.h"
#include "shim/context/cache.h"
#include "shim/context/fingerprint.h"

#include <unistd.h>

static void mark_output_for_sccache(const Call *call)
{
    if (!call->context.selection.toolkit || !sccache_hashes_output(call->command->original))
        return;
    const char *mark = CONCAT("/* nvcc-shim ", fingerprint(&call->context), " */\n");
    write_all(STDOUT_FILENO, mark, strlen(mark));
}

void launch(const Call *call)
{
    mark_output_for_sccache(call);
    announce(call, call->command);
    if (call->may_retry)
        compile_and_cure(call);
    become_compiler(call);
}
