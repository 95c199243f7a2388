#include "shim/rewrite/narrow.h"

static bool names_several_gpus(Codes asked)
{
    EACH (code, asked)
        if (code->arch.number != asked.at->arch.number)
            return true;
    return false;
}

/*
 * What to make machine code from, for a GPU that has none. A file with one target may hold
 * instructions of that GPU alone, so without PTX it is never compiled for another.
 */
static const Code *source_for(Codes asked, int gpu)
{
    const Code *best = codes_best_for(asked, CODE_PTX, gpu);
    if (best || !names_several_gpus(asked))
        return best;
    EACH (code, asked)
        if (!code_is_specific(*code) && code->kind == CODE_MACHINE && code->from.number <= gpu &&
            (!best || code->from.number > best->from.number))
            best = code;
    return best;
}

static void keep_best(Codes asked, CodeKind kind, int gpu, Codes *kept)
{
    const Code *best = codes_best_for(asked, kind, gpu);
    EACH (code, asked)
        if (best && code->kind == kind && code->arch.number == best->arch.number &&
            code_runs_on(*code, gpu))
            PUSH(*kept, *code);
}

/* None when the file is not meant for this GPU. */
static Codes codes_for(Codes asked, Arch gpu, const Toolkit *toolkit)
{
    Codes kept = {0};
    keep_best(asked, CODE_MACHINE, gpu.number, &kept);
    keep_best(asked, CODE_LTO, gpu.number, &kept);
    const Code *source = kept.count ? NULL : source_for(asked, gpu.number);
    if (source) {
        Arch from = source->kind == CODE_PTX ? source->arch : source->from;
        Arch machine = {gpu.number, from.suffix == 'a' ? 'a' : 0};
        if (toolkit_supports(toolkit, machine))
            PUSH(kept, {CODE_MACHINE, machine, from, .made = true});
        else
            PUSH(kept, {CODE_PTX, from, from, .made = true});
    }
    if (gpu.ptx && kept.at)
        PUSH(kept, {CODE_PTX, kept.at->from, kept.at->from, .made = true});
    return kept;
}

static void name_targets(const Command *command, Groups *groups, const TargetFacts *facts,
                         const char *reason)
{
    bool takes_one = command_has(command, OPTION_PTX) || command_has(command, OPTION_CUBIN);
    Codes codes = {0};
    EACH (gpu, facts->only) {
        Arch arch = {gpu->number, gpu->suffix};
        if (takes_one && gpu != facts->only.at)
            break;
        PUSH(codes, {CODE_MACHINE, arch, arch, .made = true});
        if (gpu->ptx && !takes_one)
            PUSH(codes, {CODE_PTX, arch, arch, .made = true});
    }
    Group *native = NULL;
    EACH (group, *groups)
        native = group->native && !group->overridden ? group : native;
    group_set(native ? native : groups_add(groups), codes, reason);
}

static void keep_only(Groups *groups, Codes wanted, const char *reason)
{
    Codes placed = {0}, rest = {0};
    EACH (group, *groups) {
        Codes kept = {0};
        EACH (code, group->codes)
            if (!group->overridden && codes_have(wanted, *code)) {
                PUSH(kept, *code);
                if (!codes_have(placed, *code))
                    PUSH(placed, *code);
            }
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
    Codes asked = groups_codes(*groups), wanted = {0};
    if (!asked.count) {
        name_targets(command, groups, facts, reason);
        return;
    }
    if (command_has(command, OPTION_PTX) || command_has(command, OPTION_CUBIN))
        return;
    EACH (gpu, facts->only) {
        Codes own = codes_for(asked, *gpu, facts->toolkit);
        EACH (code, own)
            PUSH(wanted, *code);
        if (!own.count)
            command_record(command, NULL, NULL,
                           format("this file is not built for %s, so it gets no code for it: %s",
                                  arch_dotted(*gpu), reason));
    }
    if (wanted.count)
        keep_only(groups, wanted, reason);
}
