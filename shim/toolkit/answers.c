#include "shim/toolkit/toolkits.h"

Version answer_version(const char *output)
{
    return version_at(after_marker(output, "release "));
}

Version answer_header_version(const char *header)
{
    int number = number_after(header, "define CUDART_VERSION");
    return number < 1000 ? (Version){0} : (Version){number / 1000, number % 1000 / 10};
}

static void add_named_targets(Archs *targets, const char *text)
{
    EACH (word, split(text, " \t\r\n',.")) {
        const char *name = after_prefix(*word, "sm_");
        name = name ? name : after_prefix(*word, "compute_");
        Arch arch = name ? arch_parse(name) : (Arch){0};
        if (arch.number && !archs_have(*targets, arch))
            PUSH(*targets, arch);
    }
}

static int by_arch(const void *a, const void *b)
{
    const Arch *first = a, *second = b;
    return first->number != second->number ? first->number - second->number
                                           : first->suffix - second->suffix;
}

Archs answer_targets(Version version, const char *help, const char *listed)
{
    Archs targets = {0};
    add_named_targets(&targets, listed);
    /* The help's prose also names targets that are gone; its lists end at the first full stop. */
    for (const char *list = help; (list = after_marker(list, "Allowed values for this option:"));)
        add_named_targets(&targets, before_any(list, "."));
    if (!targets.count)
        targets = archs_of_release(version);
    /* 12.0 accepts sm_90a without listing it. */
    if (version.major >= 12 && archs_have(targets, (Arch){90}) &&
        !archs_have(targets, (Arch){90, 'a'}))
        PUSH(targets, {90, 'a'});
    if (targets.at)
        qsort(targets.at, targets.count, sizeof *targets.at, by_arch);
    return targets;
}

void answer_host_limits(Toolkit *toolkit, const char *header)
{
    toolkit->newest_gcc = MAX(number_after(header, "#if __GNUC__ >"), 0);
    toolkit->newest_clang = MAX(number_after(header, "#if (__clang_major__ >=") - 1, 0);
}
