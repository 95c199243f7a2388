#include "shim/toolkit/answers.h"

#include <stdlib.h>

/* For a release whose host_config.h cannot be read; each row holds until the next. */
static const struct {
    Version from;
    int newest_gcc;
} gcc_limits[] = {{{9, 0}, 6},   {{9, 2}, 7},   {{10, 1}, 8},  {{11, 0}, 9},
                  {{11, 1}, 10}, {{11, 4}, 11}, {{12, 0}, 12}, {{12, 4}, 13},
                  {{12, 8}, 14}, {{13, 0}, 15}, {{13, 3}, 0}};

static int number_after(const char *text, const char *marker)
{
    text = after_marker(text, marker);
    if (!text)
        return -1;
    text += strspn(text, " \t");
    return take_number(&text);
}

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
    Strings words = split(text, " \t\r\n',.");
    EACH (word, words) {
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
    for (const char *list = help; (list = after_marker(list, "Allowed values for this option:"));) {
        size_t size = strcspn(list, ".");
        add_named_targets(&targets, slice(list, size));
        list += size;
    }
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
    int gcc = number_after(header, "#if __GNUC__ >");
    int clang_refused = number_after(header, "#if (__clang_major__ >=");
    toolkit->newest_clang = clang_refused > 0 ? clang_refused - 1 : 0;
    toolkit->newest_gcc = gcc > 0 ? gcc : 0;
    for (size_t i = 0; !header && i < LENGTH(gcc_limits); i++)
        if (version_compare(toolkit->version, gcc_limits[i].from) >= 0)
            toolkit->newest_gcc = gcc_limits[i].newest_gcc;
}
