#include "shim/context/contexts.h"

static bool sees_gpu(const Context *context)
{
    return machine_detect(context->selection.toolkit->root).gpus.count || machine_may_hide_gpu();
}

Archs context_named_gpus(const Context *context)
{
    Archs gpus = settings_archs(&context->settings, KEY_ARCH);
    gpus = gpus.count ? gpus : settings_archs(&context->settings, KEY_GPUS);
    return gpus.count || variable_is_invented(ARCH_LIST_VARIABLE) ? gpus
                                                                  : arch_list_asked(context->torch);
}

/* CMake takes CUDAARCHS where a project names no architectures, or asks for `native`. */
static void settle_cmake_targets(const Context *context)
{
    Archs archs = context_named_gpus(context);
    if (!archs.count)
        archs_parse(
            arch_list_supply(&context->settings, context->torch, context->selection.toolkit),
            &archs);
    Strings numbers = {0};
    EACH (arch, archs)
        PUSH(numbers, arch_name("", *arch));
    if (numbers.count && (!variable("CUDAARCHS") || same(variable("CUDAARCHS"), "native")))
        variable_lend("CUDAARCHS", join(numbers, ";"));
}

Problem *targets_apply(const Context *context)
{
    const char *typed = variable(ARCH_LIST_VARIABLE), *list = NULL;
    Problem *problem = typed ? arch_list_repair(typed, context->torch, &list) : NULL;
    bool has_gpu = sees_gpu(context);
    if (!has_gpu && settings_are(&context->settings, KEY_ARCH, "native"))
        note(NOTICE, "no GPU was found, so %s changes nothing",
             settings_cite(&context->settings, KEY_ARCH));
    if (!typed && !has_gpu)
        list = arch_list_supply(&context->settings, context->torch, context->selection.toolkit);
    if (list && !same(list, typed)) {
        variable_lend(ARCH_LIST_VARIABLE, list);
        if (context_torch_builds(context))
            note(NOTICE, ARCH_LIST_VARIABLE " is now '%s': %s", list,
                 typed ? format("PyTorch cannot read '%s'", typed) : "there is no GPU to ask");
    }
    if (!has_gpu && !problem)
        settle_cmake_targets(context);
    return problem;
}
