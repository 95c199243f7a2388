#include "shim/rewrite/rewrite.h"

static bool can_stand_in(Arch arch)
{
    return !arch.suffix && !arch_is_embedded(arch.number);
}

Arch lowest_target(const Toolkit *toolkit)
{
    const Arch *lowest = FIND(target, toolkit->targets, can_stand_in(*target));
    return lowest ? *lowest : (Arch){0};
}

Arch highest_target_up_to(const Toolkit *toolkit, int number)
{
    Arch highest = {0};
    EACH (target, toolkit->targets)
        if (can_stand_in(*target) && target->number <= number)
            highest = *target;
    return highest;
}

bool target_exists(Arch arch, const Toolkit *toolkit)
{
    return arch_is_real(arch) || toolkit_supports(toolkit, arch);
}

Arch default_target(const Toolkit *toolkit)
{
    Arch usual = {52};
    return toolkit->version.major >= 11 && toolkit_supports(toolkit, usual)
               ? usual
               : lowest_target(toolkit);
}

const char *code_lacking(Code code, const Toolkit *toolkit)
{
    if (!toolkit_supports(toolkit, code.arch))
        return code_name(code);
    return toolkit_supports(toolkit, code.from) ? NULL : arch_name("compute_", code.from);
}

static Arch by_own_name(Arch arch, const Toolkit *toolkit)
{
    const GpuModel *model = gpu_model(arch.number);
    Arch other = {model ? model->other_name : 0, arch.suffix};
    return !toolkit_supports(toolkit, arch) && toolkit_supports(toolkit, other) ? other : arch;
}

static Arch nearest_target(Arch arch, const Toolkit *toolkit)
{
    if (toolkit_supports(toolkit, arch))
        return arch;
    Arch lower = highest_target_up_to(toolkit, arch.number);
    return lower.number ? lower : lowest_target(toolkit);
}

bool code_substitute(Code *code, const Toolkit *toolkit)
{
    code->made = true;
    code->arch = by_own_name(code->arch, toolkit);
    code->from = by_own_name(code->from, toolkit);
    if ((code->arch.suffix && !toolkit_supports(toolkit, code->arch)) ||
        (code->from.suffix && !toolkit_supports(toolkit, code->from)))
        return false;

    Arch asked = code->arch;
    code->arch = nearest_target(asked, toolkit);
    if (code->kind == CODE_MACHINE) {
        bool is_raised = code->arch.number > asked.number;
        bool same_major = arch_major(code->arch.number) == arch_major(asked.number);
        /* Embedded code served its one GPU, which a newer target does not. */
        if (is_raised && (!same_major || arch_is_embedded(asked.number)))
            return false;
        if (!same_major)
            code->kind = CODE_PTX;
    }
    code->from = nearest_target(code->from, toolkit);
    if (code->kind == CODE_PTX && !code->from.suffix)
        code->from = code->arch;
    else if (code->from.number > code->arch.number)
        code->from = (Arch){code->arch.number};
    code->from_lto &= code->kind != CODE_PTX;
    return !code->from.suffix || arch_major(code->from.number) == arch_major(code->arch.number);
}
