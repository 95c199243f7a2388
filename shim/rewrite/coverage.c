#include "shim/rewrite/coverage.h"

#include "shim/rewrite/substitute.h"

Problem *naming_a_toolkit_for(Problem *problem, Arch arch, const Toolkit *toolkit)
{
    if (!arch_is_real(arch))
        return problem_fix(problem, "nvcc-shim list, and pin a toolkit that has %s",
                           arch_name("sm_", arch));
    const char *release = version_text(release_for_arch(arch, toolkit->version));
    problem_detail(problem, "needs",
                   "CUDA %s builds for %s; a PyTorch extension needs a PyTorch of "
                   "that major too",
                   release, arch_name("sm_", arch));
    return problem_fix(problem, "nvcc-shim fetch %s && nvcc-shim pin %s", release, release);
}

static Problem *gpu_lost(Arch gpu, const TargetFacts *facts)
{
    Problem *problem = problem_new("with CUDA %s this build would hold no code for the %s GPU",
                                   version_text(facts->toolkit->version), arch_dotted(gpu));
    problem_detail(problem, "GPUs", "%s; set gpus = none when building for other machines",
                   settings_cite(facts->settings, KEY_GPUS));
    if (!toolkit_supports(facts->toolkit, (Arch){gpu.number}))
        return naming_a_toolkit_for(problem, (Arch){gpu.number}, facts->toolkit);
    if (!settings_are(facts->settings, KEY_MIN_ARCH, "none"))
        return problem_fix(problem, "lower %s", settings_cite(facts->settings, KEY_MIN_ARCH));
    return naming_a_toolkit_for(problem, (Arch){gpu.number, 'f'}, facts->toolkit);
}

Problem *keep_gpu_served(Groups *groups, Codes before, Arch gpu, const Command *command,
                         const TargetFacts *facts)
{
    Codes after = groups_codes(*groups);
    if (!codes_serve(before, gpu.number))
        return NULL;
    if (!codes_serve(after, gpu.number))
        return gpu_lost(gpu, facts);
    const Code *ptx = codes_best_for(after, CODE_PTX, gpu.number);
    bool driver_is_older = facts->driver_reads.major &&
                           version_compare(facts->driver_reads, facts->toolkit->version) < 0;
    if (!ptx || !driver_is_older || codes_best_for(after, CODE_MACHINE, gpu.number) ||
        command_has(command, OPTION_PTX) || command_has(command, OPTION_CUBIN))
        return NULL;
    Arch own = {gpu.number, ptx->arch.suffix == 'a' ? 'a' : 0};
    if (!toolkit_supports(facts->toolkit, own))
        own = highest_target_up_to(facts->toolkit, gpu.number);
    Codes machine = {0};
    PUSH(machine, {CODE_MACHINE, own, ptx->arch, .made = true});
    if (own.number >= ptx->arch.number && codes_serve(machine, gpu.number))
        group_set(groups_add(groups), machine,
                  format("the driver of the %s GPU reads PTX only up to CUDA %s", arch_dotted(gpu),
                         version_text(facts->driver_reads)));
    return NULL;
}
