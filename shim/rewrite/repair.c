/* Makes a command's targets acceptable to the toolkit. */
#include "shim/rewrite/rewrite.h"

static Arch lacking_arch(Code code, const Toolkit *toolkit)
{
    return toolkit_supports(toolkit, code.arch) ? code.from : code.arch;
}

static const char *lacks_text(Code code, const Toolkit *toolkit)
{
    return CONCAT("CUDA ", version_text(toolkit->version), " has no ", code_lacking(code, toolkit));
}

/* The GPUs at hand; else the lowest target, whose PTX runs on all. */
static Problem *no_such_gpu(Arch arch, const TargetFacts *facts)
{
    Problem *problem =
        problem_new("unknown-target", "no such GPU exists: %s", arch_name("sm_", arch));
    problem_detail(problem, "why",
                   "a target is a GPU's compute capability, and %s may be a CUDA version typed in "
                   "its place, in TORCH_CUDA_ARCH_LIST or the build's flags",
                   arch_dotted(arch));
    Arch any = {lowest_target(facts->toolkit).number, .ptx = true};
    return naming_a_setting(problem, KEY_ARCH,
                            facts->gpus.count ? archs_text(facts->gpus, " ") : arch_dotted(any));
}

static Problem *refusal_of(Code code, const TargetFacts *facts)
{
    if (!target_exists(code.arch, facts->toolkit))
        return no_such_gpu(code.arch, facts);
    if (!target_exists(code.from, facts->toolkit))
        return no_such_gpu(code.from, facts);
    if (!settings_are(facts->settings, KEY_GENCODE, "error"))
        return NULL;
    Problem *problem = problem_new("missing-target", "%s", lacks_text(code, facts->toolkit));
    problem_detail(problem, "rule", "%s", settings_cite(facts->settings, KEY_GENCODE));
    return naming_a_setting(problem, KEY_GENCODE, "repair");
}

static Codes made(Codes codes)
{
    EACH (code, codes)
        code->made = true;
    return codes;
}

static void raise_to_minimum(Groups *groups, const TargetFacts *facts)
{
    Archs archs = settings_archs(facts->settings, KEY_MIN_ARCH);
    if (!archs.at)
        return;
    Arch minimum = {archs.at->number};
    const char *reason = settings_cite(facts->settings, KEY_MIN_ARCH);
    if (groups_are_empty(*groups) && minimum.number > default_target(facts->toolkit).number)
        group_set(groups_add(groups), made(shorthand_codes(minimum)), reason);
    EACH (group, *groups)
        EACH (code, group->codes)
            if (code->from.number < minimum.number && !group->overridden) {
                code->made = true;
                code->from = minimum;
                code->arch = code->arch.number < minimum.number ? minimum : code->arch;
                group_set(group, group->codes, reason);
            }
}

/* `*specific` is set to a target with a suffix that had to be dropped. */
static Problem *repair_group(Group *group, const Command *command, const TargetFacts *facts,
                             Arch *specific)
{
    const Toolkit *toolkit = facts->toolkit;
    const char *reason = NULL;
    Codes codes = {0};
    EACH (asked, group->codes) {
        Code code = *asked;
        if (!code_lacking(code, toolkit)) {
            PUSH(codes, code);
            continue;
        }
        Problem *problem = refusal_of(code, facts);
        if (problem)
            return problem;
        reason = reason ? reason : lacks_text(code, toolkit);
        if (group->overridden)
            continue;
        if (!code_substitute(&code, toolkit)) {
            if (code_is_specific(*asked))
                *specific = lacking_arch(*asked, toolkit);
        } else if (code.kind != asked->kind && command_has(command, OPTION_CUBIN)) {
            return naming_a_toolkit_for(
                problem_new("missing-target", "%s, and a cubin cannot hold PTX", reason),
                asked->arch, facts);
        } else {
            PUSH(codes, code);
        }
    }
    if (!reason)
        return NULL;
    Arch lowest = lowest_target(toolkit);
    if (group->shorthand && !group->overridden && group->codes.at &&
        group->codes.at->arch.number < lowest.number)
        codes = made(shorthand_codes(lowest));
    group_set(group, codes, reason);
    return NULL;
}

/* -ptx compiles for one virtual architecture only. */
static void drop_repeats(Groups groups, bool takes_one)
{
    Codes seen = {0};
    EACH (group, groups)
        EXTEND(seen, FILTER(code, group->codes, !group->overridden && !code->made));
    EACH (group, groups) {
        Codes kept = {0};
        EACH (code, group->codes) {
            if (code->made && (codes_have(seen, *code) ||
                               (takes_one && seen.at && !arch_same(seen.at->from, code->from))))
                continue;
            PUSH(kept, *code);
            if (code->made)
                PUSH(seen, *code);
        }
        group->codes = kept;
    }
}

/* With no target at all, nvcc would build for its default without a word. */
static Problem *refill(Groups groups, const Command *command, const TargetFacts *facts,
                       Arch specific)
{
    const Toolkit *toolkit = facts->toolkit;
    Group *group = groups_first_changed(groups);
    if (!group || !groups_are_empty(groups))
        return NULL;
    if (specific.number)
        return naming_a_toolkit_for(
            problem_new("missing-target",
                        "CUDA %s has no %s, and nothing can stand in for code made for that GPU",
                        version_text(toolkit->version), arch_name("sm_", specific)),
            specific, facts);
    Codes codes = made(shorthand_codes(lowest_target(toolkit)));
    codes.count -= command_has(command, OPTION_CUBIN);
    group_set(group, codes, "no other target is left");
    return NULL;
}

static bool read_targets(const Command *command, const Toolkit *toolkit, Groups *groups)
{
    bool is_valid = targets_read(command, toolkit->targets, groups);
    /* Only releases before 12.8 check an -arch that a later one overrides. */
    EACH (group, *groups)
        if (group->overridden && version_compare(toolkit->version, (Version){12, 8}) >= 0)
            group->codes = (Codes){0};
    return is_valid;
}

static bool may_repair(const Toolkit *toolkit, const Settings *settings)
{
    return lowest_target(toolkit).number && !settings_are(settings, KEY_GENCODE, "keep");
}

bool targets_need_work(const Command *command, const Toolkit *toolkit, const Settings *settings)
{
    if (!settings_are(settings, KEY_ARCH, "keep") ||
        !settings_are(settings, KEY_MIN_ARCH, "none") ||
        !key_has_keyword(&keys[KEY_GPUS], settings_value(settings, KEY_GPUS)))
        return true;
    Groups groups = {0};
    return may_repair(toolkit, settings) && read_targets(command, toolkit, &groups) &&
           FIND(group, groups, FIND(code, group->codes, code_lacking(*code, toolkit)));
}

Problem *rewrite_targets(Command *command, const TargetFacts *facts)
{
    Groups groups = {0};
    if (!read_targets(command, facts->toolkit, &groups))
        return NULL;
    Codes asked = codes_in_effect(groups, facts->toolkit);
    narrow_targets(command, &groups, facts);
    Codes narrowed = codes_in_effect(groups, facts->toolkit);
    raise_to_minimum(&groups, facts);

    Problem *problem = NULL;
    Arch specific = {0};
    if (may_repair(facts->toolkit, facts->settings))
        problem = FIRST(group, groups, repair_group(group, command, facts, &specific));
    drop_repeats(groups, command_has(command, OPTION_PTX));
    problem = problem ? problem : refill(groups, command, facts, specific);
    problem = problem ? problem : keep_gpus_served(command, &groups, asked, narrowed, facts);
    if (!problem)
        targets_write(command, groups);
    return problem;
}
