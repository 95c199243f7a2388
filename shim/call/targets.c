#include "shim/call/call.h"

#include "shim/rewrite/rewrite.h"

static TargetFacts target_facts(const Context *context)
{
    const Settings *settings = &context->settings;
    TargetFacts facts = {context->selection.toolkit, settings};
    bool native = settings_are(settings, KEY_ARCH, "native");
    bool local = settings_are(settings, KEY_GPUS, "auto");
    Machine machine = native || local ? machine_detect(facts.toolkit->root) : (Machine){0};
    facts.gpus = local ? machine_archs(&machine) : settings_archs(settings, KEY_GPUS);
    facts.driver_reads = local ? machine.newest_cuda : (Version){0};
    facts.only = native ? machine_archs(&machine) : settings_archs(settings, KEY_ARCH);
    if (native && !facts.only.count)
        note(NOTICE, "no GPU was found, so %s changes nothing", settings_cite(settings, KEY_ARCH));
    return facts;
}

/* PyTorch adds no target when any flag holds the letters "arch", as -I/home/me/research does. */
static bool torch_left_targets_out(const Call *call)
{
    const Command *command = call->command;
    const Torch *torch = call->context.torch;
    if (!torch || torch->role != TORCH_INCLUDED || command_has(command, OPTION_GENCODE) ||
        command_has(command, OPTION_ARCH))
        return false;
    return FIND(word, command->original, after_prefix(*word, "-DTORCH_EXTENSION_NAME=")) &&
           FIND(word, command->original, strstr(*word, "arch"));
}

static void supply_torchs_targets(Call *call)
{
    Archs archs = arch_list_asked(call->context.torch);
    if (!archs.count) {
        Machine machine = machine_detect(call->context.selection.toolkit->root);
        archs = machine_archs(&machine);
        Arch *newest = archs.at;
        EACH (arch, archs)
            newest = arch->number > newest->number ? arch : newest;
        if (newest)
            newest->ptx = true;
    }
    if (archs.count)
        rewrite_missing_targets(
            call->command, archs,
            "PyTorch took a flag that holds 'arch' for a target, and so gave none");
}

Problem *settle_targets(Call *call)
{
    const Context *context = &call->context;
    if (!settings_are(&context->settings, KEY_GENCODE, "keep") && torch_left_targets_out(call))
        supply_torchs_targets(call);
    if (!targets_need_work(call->command, context->selection.toolkit, &context->settings))
        return NULL;
    TargetFacts facts = target_facts(context);
    return rewrite_targets(call->command, &facts);
}
