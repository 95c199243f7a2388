#include "shim/call/call.h"

#include "shim/rewrite/rewrite.h"

/* The first release that reads NVCC_CCBIN itself. */
static const Version reads_variable = {12, 6};

/* Builds hand CC or CXX on to nvcc, whose own steps have no use for the shim's C++ driver. */
static void pass_the_driver_by(Command *command)
{
    EACH_ARGUMENT (argument, command) {
        const char *value =
            argument->flag.option->kind == OPTION_HOST_COMPILER ? argument->flag.value : NULL;
        if (value && same(value, variable(IDLE_CC_VARIABLE)))
            command_remove(command, argument);
        else if (value && compiler_behind(value))
            command_set_value(command, argument, compiler_behind(value));
    }
}

static int standard_of(const Command *command)
{
    const Argument *flag = command_last(command, OPTION_STANDARD);
    int standard = number_after(flag ? flag->flag.value : NULL, "c++");
    return standard >= 14 ? standard : 0;
}

Problem *settle_host_compiler(const Call *call, Command *command)
{
    const Context *context = &call->context;
    pass_the_driver_by(command);
    const char *name;
    const Compiler *current = context_nvcc_compiler(context, command, &name);
    bool is_auto = settings_are(&context->settings, KEY_HOST_COMPILER, "auto");
    if (is_auto && name && !current)
        return NULL; /* nvcc's own message names it */
    Replacement replacement;
    Problem *problem = context_host_compiler(
        context, current, command, (Needs){context->selection.toolkit, standard_of(command)},
        &replacement);
    if (replacement.compiler)
        rewrite_host_compiler(command, replacement.compiler->program, replacement.reason);
    else if (name && current && call->launcher)
        rewrite_host_compiler(
            command, current->program,
            "a cache's key holds the host compiler only when -ccbin gives its path");
    else if (name && is_auto && !command_has(command, OPTION_HOST_COMPILER) &&
             version_compare(context->selection.toolkit->version, reads_variable) < 0)
        rewrite_host_compiler(command, name, "NVCC_CCBIN names it, which this nvcc does not read");
    return problem;
}
