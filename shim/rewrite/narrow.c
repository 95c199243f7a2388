#include "shim/rewrite/rewrite.h"

static bool takes_one_target(const Command *command)
{
    return command_has(command, OPTION_PTX) || command_has(command, OPTION_CUBIN);
}

/* Of the code that any GPU could have, that of the newest architecture up to this GPU's. */
static const Code *nearest_general(Codes asked, int gpu)
{
    const Code *best = NULL;
    EACH (code, asked)
        if (!code_is_specific(*code) &&
            (!best || best->from.number > gpu ||
             (code->from.number <= gpu && code->from.number > best->from.number)))
            best = code;
    return best;
}

/* Code for a GPU that has none, compiled as the best architecture that the build named. */
static Code made_from(Code source, int gpu, const Toolkit *toolkit)
{
    Arch from = source.kind == CODE_PTX ? source.arch : source.from;
    Arch own = {gpu, from.suffix == 'a' ? 'a' : 0};
    CodeKind kind = source.kind == CODE_LTO ? CODE_LTO : CODE_MACHINE;
    if (from.number > gpu || kind == CODE_LTO)
        from = own;
    if (toolkit_supports(toolkit, own) || from.number == gpu)
        return (Code){kind, own, from, source.from_lto, .made = true};
    return (Code){CODE_PTX, from, from, .made = true};
}

Codes codes_for_newer_gpu(const Command *command, Codes held, int gpu, const Toolkit *toolkit)
{
    Codes codes = {0};
    if (held.count && !takes_one_target(command) &&
        !FIND(code, held, code_is_specific(*code) || code->arch.number > gpu))
        PUSH(codes, made_from(*nearest_general(held, gpu), gpu, toolkit));
    return codes;
}

static void keep_best(Codes asked, CodeKind kind, int gpu, Codes *kept)
{
    const Code *best = codes_best_for(asked, kind, gpu);
    EACH (code, asked)
        if (best && code->kind == kind && code->arch.number == best->arch.number &&
            code_runs_on(*code, gpu))
            PUSH(*kept, *code);
}

/* None when the file is made for other GPUs: it may hold instructions of those alone. */
static Codes codes_for(Codes asked, Arch gpu, const Toolkit *toolkit)
{
    Codes kept = {0};
    keep_best(asked, CODE_MACHINE, gpu.number, &kept);
    keep_best(asked, CODE_LTO, gpu.number, &kept);
    const Code *source = codes_best_for(asked, CODE_PTX, gpu.number);
    source = source ? source : nearest_general(asked, gpu.number);
    if (!kept.count && source)
        PUSH(kept, made_from(*source, gpu.number, toolkit));
    if (!asked.count)
        PUSH(kept, {CODE_MACHINE, {gpu.number}, {gpu.number}, .made = true});
    /* A suffix unlocks instructions, and `a` unlocks all that `f` does. */
    Arch own = {gpu.number, gpu.suffix};
    EACH (code, kept)
        if (own.suffix && code->arch.suffix != 'a' && !arch_same(code->arch, own))
            *code = (Code){code->kind == CODE_LTO ? CODE_LTO : CODE_MACHINE, own, own,
                           code->from_lto, .made = true};
    if (gpu.ptx && kept.at)
        PUSH(kept, {CODE_PTX, kept.at->from, kept.at->from, .made = true});
    return kept;
}

static void name_targets(const Command *command, Groups *groups, Archs targets, const char *reason)
{
    Codes codes = codes_of(targets);
    EACH (code, codes)
        code->made = true;
    if (takes_one_target(command))
        codes.count = 1;
    Group *native = FIND(group, *groups, group->native && !group->overridden);
    group_set(native ? native : groups_add(groups), codes, reason);
}

bool rewrite_missing_targets(Command *command, Archs targets, const char *reason)
{
    if (!targets.count || command_has(command, OPTION_GENCODE) ||
        command_has(command, OPTION_ARCH) || command_has(command, OPTION_CODE))
        return false;
    Groups groups = {0};
    name_targets(command, &groups, targets, reason);
    targets_write(command, groups);
    return true;
}

static bool is_wanted(Codes wanted, Code code)
{
    return FIND(each, wanted, each->kind == code.kind && arch_same(each->arch, code.arch));
}

static void keep_only(Groups *groups, Codes wanted, const char *reason)
{
    Codes placed = {0}, rest = {0};
    EACH (group, *groups) {
        Codes kept = FILTER(code, group->codes, !group->overridden && is_wanted(wanted, *code));
        EXTEND(placed, kept);
        if (!group->overridden && (group->native || kept.count != group->codes.count))
            group_set(group, kept, reason);
    }
    EACH (code, wanted)
        if (!codes_have(placed, *code) && !codes_have(rest, *code))
            PUSH(rest, *code);
    if (rest.count)
        group_set(groups_add(groups), rest, reason);
}

void narrow_targets(Command *command, Groups *groups, const TargetFacts *facts)
{
    if (!facts->only.count)
        return;
    const char *reason = settings_cite(facts->settings, KEY_ARCH);
    Codes named = groups_codes(*groups), wanted = {0};
    if (!named.count) {
        name_targets(command, groups, facts->only, reason);
        return;
    }
    if (takes_one_target(command))
        return;
    Codes asked = FILTER(code, named,
                         target_exists(code->arch, facts->toolkit) &&
                             target_exists(code->from, facts->toolkit));
    EACH (gpu, facts->only) {
        Codes own = codes_for(asked, *gpu, facts->toolkit);
        EXTEND(wanted, own);
        if (!own.count)
            command_record(
                command, NULL, NULL,
                format("this file is made for other GPUs alone, so it gets no code for %s: %s",
                       arch_dotted(*gpu), reason));
    }
    if (wanted.count)
        keep_only(groups, wanted, reason);
}
