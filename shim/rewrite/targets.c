#include "shim/rewrite/rewrite.h"

const char *const code_prefixes[] = {
    [CODE_MACHINE] = "sm_", [CODE_PTX] = "compute_", [CODE_LTO] = "lto_"};

/* Whether they are the same image, so that nvcc needs, or accepts, only one. */
static bool code_repeats(Code a, Code b)
{
    if (a.kind != b.kind || a.arch.number != b.arch.number)
        return false;
    /* sm_100 and sm_100f run on the same GPUs, and nvcc refuses the two together. */
    return a.kind == CODE_PTX ? a.arch.suffix == b.arch.suffix
                              : (a.arch.suffix == 'a') == (b.arch.suffix == 'a');
}

void group_set(Group *group, Codes codes, const char *reason)
{
    group->codes = codes;
    group->native = false;
    strings_add_once(&group->reasons, reason);
}

Group *groups_add(Groups *groups)
{
    PUSH(*groups, {0});
    return &groups->at[groups->count - 1];
}

Codes groups_codes(Groups groups)
{
    Codes codes = {0};
    EACH (group, groups)
        EACH (code, group->codes)
            if (!group->overridden &&
                !FIND(held, codes, code_repeats(*held, *code) && arch_same(held->from, code->from)))
                PUSH(codes, *code);
    return codes;
}

bool groups_are_empty(Groups groups)
{
    return !FIND(group, groups, !group->overridden && (group->native || group->codes.count));
}

Group *groups_first_changed(Groups groups)
{
    return FIND(group, groups, group->reasons.count && !group->overridden);
}

Codes codes_of(Archs archs)
{
    Codes codes = {0};
    EACH (each, archs) {
        Arch arch = {each->number, each->suffix};
        PUSH(codes, {CODE_MACHINE, arch, arch});
        if (each->ptx)
            PUSH(codes, {CODE_PTX, arch, arch});
    }
    return codes;
}

Codes shorthand_codes(Arch arch)
{
    Codes codes = {0};
    PUSH(codes, {CODE_MACHINE, arch, arch});
    PUSH(codes, {CODE_PTX, arch, arch});
    if (arch.suffix)
        PUSH(codes, {CODE_PTX, {arch.number}, arch});
    return codes;
}

const char *code_name(Code code)
{
    return arch_name(code_prefixes[code.kind], code.arch);
}

bool codes_have(Codes codes, Code code)
{
    return FIND(held, codes, code_repeats(*held, code));
}

bool code_is_specific(Code code)
{
    return code.arch.suffix || code.from.suffix;
}

bool code_runs_on(Code code, int gpu)
{
    int number = code.arch.number;
    const GpuModel *model = gpu_model(number);
    if (number == gpu || (model && model->other_name == gpu))
        return true;
    if (code.arch.suffix == 'a' || number > gpu)
        return false;
    if (code.kind != CODE_MACHINE && !code.arch.suffix)
        return true;
    return arch_major(number) == arch_major(gpu) && !arch_is_embedded(number);
}

const Code *codes_best_for(Codes codes, CodeKind kind, int gpu)
{
    const Code *best = NULL;
    EACH (code, codes)
        if (code->kind == kind && code_runs_on(*code, gpu) &&
            (!best || code->arch.number > best->arch.number))
            best = code;
    return best;
}

bool codes_serve(Codes codes, int gpu)
{
    return FIND(code, codes, code_runs_on(*code, gpu));
}
