#include "shim/rewrite/rewrite.h"

Problem *naming_a_setting(Problem *problem, KeyId key, const char *value)
{
    return problem_fix(problem, "export %s=%s", key_variable(&keys[key]), shell_word(value));
}

Problem *naming_a_toolkit_for(Problem *problem, Arch arch, const TargetFacts *facts)
{
    if (!arch_is_real(arch)) {
        problem_detail(problem, "needs", "a pin of a newer toolkit, which has %s",
                       arch_name("sm_", arch));
        return problem_fix(problem, "nvcc-shim list");
    }
    const char *release = version_text(release_for_arch(arch, facts->toolkit->version));
    problem_detail(problem, "needs",
                   "CUDA %s builds for %s; a PyTorch extension needs a PyTorch of "
                   "that major too",
                   release, arch_name("sm_", arch));
    const Setting *pin = facts->settings->chosen[KEY_CUDA];
    if (pin && !pin->file)
        return problem_fix(problem, "nvcc-shim fetch %s && export %s=%s", release,
                           key_variable(pin->key), release);
    return problem_fix(problem, "nvcc-shim fetch %s && nvcc-shim pin %s", release, release);
}

Codes codes_in_effect(Groups groups, const Toolkit *toolkit)
{
    return groups_are_empty(groups) ? shorthand_codes(default_target(toolkit))
                                    : groups_codes(groups);
}

/* `key` is the setting that names the GPU. */
static Problem *gpu_lost(Arch gpu, KeyId key, bool by_narrowing, const TargetFacts *facts)
{
    const Settings *settings = facts->settings;
    Arch plain = {gpu.number}, own = {gpu.number, gpu.suffix};
    Problem *problem = problem_new("gpu-unserved-by-toolkit",
                                   "with CUDA %s this build would hold no code for the %s GPU",
                                   version_text(facts->toolkit->version), arch_dotted(plain));
    problem_detail(problem, "GPUs", "%s%s", settings_cite(settings, key),
                   key == KEY_GPUS ? "; set gpus = none when building for other machines" : "");
    if (!toolkit_supports(facts->toolkit, own))
        return naming_a_toolkit_for(problem, own, facts);
    if (by_narrowing) {
        problem_detail(problem, "why", "%s leaves it out", settings_cite(settings, KEY_ARCH));
        return naming_a_setting(problem, KEY_ARCH,
                                CONCAT(archs_text(facts->only, " "), " ", arch_dotted(plain)));
    }
    Archs minimum = settings_archs(settings, KEY_MIN_ARCH);
    if (minimum.at && minimum.at->number > gpu.number) {
        problem_detail(problem, "why", "it needs a lower %s",
                       settings_cite(settings, KEY_MIN_ARCH));
        return naming_a_setting(problem, KEY_MIN_ARCH, arch_dotted(plain));
    }
    return naming_a_toolkit_for(problem, (Arch){gpu.number, 'f'}, facts);
}

static void serve_older_driver(const Command *command, Groups *groups, Arch gpu,
                               const TargetFacts *facts)
{
    Codes after = groups_codes(*groups);
    const Code *ptx = codes_best_for(after, CODE_PTX, gpu.number);
    bool driver_is_older = facts->driver_reads.major &&
                           version_compare(facts->driver_reads, facts->toolkit->version) < 0;
    if (!ptx || !driver_is_older || codes_best_for(after, CODE_MACHINE, gpu.number) ||
        command_has(command, OPTION_PTX) || command_has(command, OPTION_CUBIN))
        return;
    Arch own = {gpu.number, ptx->arch.suffix == 'a' ? 'a' : 0};
    if (!toolkit_supports(facts->toolkit, own))
        own = highest_target_up_to(facts->toolkit, gpu.number);
    Codes machine = {0};
    PUSH(machine, {CODE_MACHINE, own, ptx->arch, .made = true});
    if (own.number >= ptx->arch.number && codes_serve(machine, gpu.number))
        group_set(groups_add(groups), machine,
                  format("the driver of the %s GPU reads PTX only up to CUDA %s", arch_dotted(gpu),
                         version_text(facts->driver_reads)));
}

/* Many a setup.py names the GPUs of its own day, and no PTX. */
static void serve_left_out(Command *command, Groups *groups, Arch gpu, const TargetFacts *facts)
{
    Codes codes = codes_for_newer_gpu(command, groups_codes(*groups), gpu.number, facts->toolkit);
    const char *lack = format("no target of this command runs on the %s GPU: %s", arch_dotted(gpu),
                              settings_cite(facts->settings, KEY_GPUS));
    if (codes.count && !settings_are(facts->settings, KEY_GENCODE, "keep"))
        group_set(groups_add(groups), codes, lack);
    else
        command_record(command, NULL, NULL, lack);
}

Problem *keep_gpus_served(Command *command, Groups *groups, Codes asked, Codes narrowed,
                          const TargetFacts *facts)
{
    bool is_changed = groups_first_changed(*groups);
    bool is_listed = !settings_are(facts->settings, KEY_GPUS, "auto");
    /* What -arch=native serves is nvcc's to find, and a plain link builds for nothing. */
    bool is_known = !groups_are_empty(*groups) || command_cuda_source(command);
    EACH (group, *groups)
        is_known &= !group->native || group->overridden;

    Codes after = codes_in_effect(*groups, facts->toolkit);
    EACH (gpu, facts->only)
        if (codes_serve(narrowed, gpu->number) && !codes_serve(after, gpu->number))
            return gpu_lost(*gpu, KEY_ARCH, false, facts);
    EACH (gpu, facts->gpus) {
        bool was_served = codes_serve(narrowed, gpu->number);
        if (codes_serve(after, gpu->number)) {
            if (was_served && is_changed)
                serve_older_driver(command, groups, *gpu, facts);
        } else if (was_served || (is_listed && codes_serve(asked, gpu->number))) {
            return gpu_lost(*gpu, KEY_GPUS, !was_served, facts);
        } else if (is_known && (is_listed || is_changed) && !archs_have(facts->only, *gpu)) {
            serve_left_out(command, groups, *gpu, facts);
            after = codes_in_effect(*groups, facts->toolkit);
        }
    }
    return NULL;
}
