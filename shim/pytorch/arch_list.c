#include "shim/pytorch/pytorch.h"

/* Much extension code does not compile for anything older than Volta. */
enum { OLDEST_SUPPLIED = 70 };

static Problem *bad_item(const char *item, const char *why)
{
    Problem *problem = problem_new("arch-list", ARCH_LIST_VARIABLE " holds '%s', %s", item, why);
    problem_detail(problem, "why",
                   "it takes GPU compute capabilities such as '8.0;8.6;9.0+PTX'; "
                   "left unset, it is this machine's GPUs");
    return problem_fix(problem, "unset " ARCH_LIST_VARIABLE);
}

Problem *arch_list_repair(const char *typed, const Torch *torch, const char **repaired)
{
    Strings items = split(plain_punctuation(typed), " \t\r\n,;\"'[]");
    bool is_readable = same(join(items, ";"), replace_all(typed, " ", ";"));
    EACH (item, items) {
        Archs archs = {0};
        if (archs_parse(*item, &archs) || !archs.at) {
            /* PyTorch has names too, such as Ampere; they are for it to judge. */
            if (!strchr(LETTERS, **item))
                return bad_item(*item, "which is not an architecture");
            continue;
        }
        Arch arch = archs.at[0];
        if (!arch_is_real(arch) && !(torch_known_archs(torch).count && torch_knows(torch, arch)))
            return bad_item(*item, "which is no GPU's architecture and looks like a CUDA version");
        if (torch && !torch_knows(torch, arch))
            return bad_item(*item, format("which PyTorch %s does not know", torch->version));
        is_readable &= same(*item, arch_dotted(arch));
        *item = arch_dotted(arch);
    }
    *repaired = is_readable ? typed : join(items, ";");
    return NULL;
}

Archs arch_list_asked(const Torch *torch)
{
    Archs archs = {0};
    Strings items = split(variable(ARCH_LIST_VARIABLE), "; ");
    EACH (item, items) {
        const char *named = torch_named_archs(torch, *item);
        archs_parse(named ? named : *item, &archs);
    }
    return archs;
}

const char *arch_list_supply(const Settings *settings, const Torch *torch, const Toolkit *toolkit)
{
    Archs chosen = settings_archs(settings, KEY_ARCH), archs = {0};
    chosen = chosen.count ? chosen : settings_archs(settings, KEY_GPUS);
    if (chosen.count && !FIND(arch, chosen, !torch_knows(torch, *arch)))
        return archs_text(chosen, ";");

    /* The first of each major runs on all of that major, and the last one's PTX on all later. */
    int major = 0;
    EACH (target, toolkit->targets)
        if (target->number >= OLDEST_SUPPLIED && arch_major(target->number) != major &&
            !target->suffix && !arch_is_embedded(target->number) && torch_knows(torch, *target)) {
            PUSH(archs, *target);
            major = arch_major(target->number);
        }
    if (archs.at)
        archs.at[archs.count - 1].ptx = true;
    return archs_text(archs, ";");
}
