#include "shim/call/call.h"

#include "shim/rewrite/rewrite.h"

/* What nvcc takes for one target of a file that includes torch/extension.h. */
static const uint64_t large_compile = 3ULL << 30;
/* pip, and a setup.py that has imported PyTorch, wait in memory while the compiles run. */
static const uint64_t installer_bytes = 1ULL << 30;

bool includes_torch(const Call *call)
{
    return call->context.torch && call->context.torch->role == TORCH_INCLUDED;
}

Budget memory_budget(const Settings *settings)
{
    uint64_t memory = settings_memory(settings);
    if (!memory || memory == UINT64_MAX)
        return (Budget){0};
    if (settings_are(settings, KEY_MEMORY, "auto"))
        return (Budget){memory, .is_measured = true};
    return (Budget){MAX(memory, installer_bytes + 1) - installer_bytes};
}

int threads_of(const Command *command)
{
    const Argument *flag = command_last(command, OPTION_THREADS);
    int threads = flag ? number_after(flag->flag.value, "") : 1;
    return threads ? MAX(threads, 1) : processors_usable("/");
}

void fit_threads(Command *command, const Settings *settings)
{
    uint64_t memory = memory_budget(settings).memory, affordable = MAX(memory / large_compile, 1);
    if (memory && affordable < (uint64_t)threads_of(command))
        rewrite_threads(command, format("%d", (int)affordable),
                        CONCAT("each thread takes as much as a job, and ",
                               settings_cite(settings, KEY_MEMORY), " allows no more"));
}

Outcome run_in_share(const Call *call, const Command *command, Child child)
{
    Strings sources = sources_of(command);
    if (!sources.count)
        return terminal_run(child);
    int threads = threads_of(command);
    bool is_large = includes_torch(call) || command->driver == DRIVER_NVCC;
    const char *folder = path_parent(path_absolute(sources.at[0]));
    return share_run((Claim){memory_budget(&call->context.settings),
                             digest(STRINGS(folder, call->compiler)),
                             is_large ? large_compile : large_compile / 4, threads},
                     child);
}
