#include "shim/context/contexts.h"

/* What nvcc takes for one target of a file that includes torch/extension.h. */
static const uint64_t job_bytes = 3ULL << 30;
/* pip, and a setup.py that has imported PyTorch, wait in memory while the jobs run. */
static const uint64_t installer_bytes = 1ULL << 30;

void jobs_apply(const Context *context)
{
    uint64_t budget =
        context->torch && !variable("MAX_JOBS") ? settings_memory(&context->settings) : 0;
    if (!budget || budget == UINT64_MAX)
        return;
    NinjaJobs usual = ninja_jobs("/");
    uint64_t for_jobs = budget - MIN(budget, installer_bytes);
    uint64_t affordable = MAX(for_jobs / job_bytes, 1), jobs = (uint64_t)usual.most;
    if (affordable < jobs) {
        jobs = MIN(affordable, (uint64_t)usual.within_quota);
        variable_lend("MAX_JOBS", format("%zu", (size_t)jobs));
        note(NOTICE,
             "MAX_JOBS is now %s: a compile can take %s beside the installer's %s, and %s leaves "
             "too little for %d",
             format("%zu", (size_t)jobs), size_text(job_bytes), size_text(installer_bytes),
             settings_cite(&context->settings, KEY_MEMORY), usual.most);
    }
    variable_lend(THREADS_VARIABLE, format("%zu", affordable / jobs));
}
