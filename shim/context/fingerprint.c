#include "shim/context/fingerprint.h"

#include "shim/arguments/command.h"
#include "shim/host/policy.h"
#include "shim/system/gpu.h"

static const char *identity(const Compiler *compiler)
{
    return compiler ? compiler_title(compiler) : "";
}

const char *fingerprint(const Settings *settings, const Toolkit *toolkit)
{
    Strings parts = STRINGS(SHIM_VERSION, toolkit->stamp);
    for (KeyId key = 0; key < KEY_COUNT; key++)
        if (!key_repeats(&keys[key]) && key != KEY_VERBOSE && key != KEY_LOG)
            PUSH(parts, settings_value(settings, key));
    EACH (setting, settings->add)
        strings_extend(&parts, STRINGS("add", digest(setting->words)));
    EACH (setting, settings->remove)
        strings_extend(&parts, STRINGS("remove", digest(setting->words)));
    const char *names[] = {source_variables[FROM_PREPEND], source_variables[FROM_APPEND],
                           "NVCC_CCBIN"};
    for (size_t i = 0; i < LENGTH(names); i++)
        PUSH(parts, variable(names[i]) ? variable(names[i]) : "");

    Machine machine = machine_detect(toolkit->root);
    const Compiler *usual = compiler_default(toolkit, false);
    bool is_replaced = !usual || compiler_objection(usual, toolkit);
    strings_extend(&parts, STRINGS(archs_text(machine_archs(&machine), " "),
                                   version_text(machine.newest_cuda), identity(usual),
                                   identity(is_replaced ? compiler_suited(toolkit, usual) : NULL)));
    return digest(parts);
}
