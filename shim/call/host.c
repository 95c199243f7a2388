#include "shim/call/host.h"

#include "shim/host/policy.h"
#include "shim/rewrite/rewrite.h"

/* The first release that reads NVCC_CCBIN itself. */
static const Version reads_variable = {12, 6};

Problem *host_compiler_pinned(const Settings *settings, const Compiler **compiler)
{
    const char *name = settings_value(settings, KEY_HOST_COMPILER);
    *compiler = NULL;
    if (key_has_keyword(&keys[KEY_HOST_COMPILER], name))
        return NULL;
    *compiler = compiler_named(name);
    if (*compiler && compiler_works(*compiler))
        return NULL;
    return problem_fix(problem_new("%s names a program that %s",
                                   settings_cite(settings, KEY_HOST_COMPILER),
                                   *compiler ? "cannot compile C++" : "is not installed"),
                       "install it, or export NVCC_SHIM_HOST_COMPILER=auto");
}

const char *host_compiler_asked(const Command *command)
{
    const Argument *flag = command_last(command, OPTION_HOST_COMPILER);
    return flag ? flag->flag.value : variable("NVCC_CCBIN");
}

static void replace_unsuited(Plan *plan)
{
    Command *command = &plan->command;
    const Toolkit *toolkit = plan->selection.toolkit;
    const char *asked = host_compiler_asked(command);
    bool is_unheard = asked && !command_last(command, OPTION_HOST_COMPILER) &&
                      version_compare(toolkit->version, reads_variable) < 0;
    const Compiler *current = asked ? compiler_named(asked) : compiler_default(toolkit, plan->view);
    if (asked && !current)
        return; /* nvcc's own message names it */
    /* Only CUDA source includes the header that checks the compiler. */
    bool is_checked =
        command_cuda_source(command) && !command_has(command, OPTION_ANY_HOST_COMPILER);
    const char *objection = current ? compiler_objection(current, toolkit) : "no gcc is on PATH";
    if (current && compiler_works(current) && !is_checked)
        objection = NULL;
    if (!objection) {
        if (is_unheard)
            rewrite_host_compiler(command, asked,
                                  "NVCC_CCBIN names it, which this nvcc does not read");
        return;
    }
    const Compiler *better = compiler_suited(toolkit, current);
    if (better)
        rewrite_host_compiler(command, better->program, objection);
    else
        note(NOTICE, "%s, and no installed compiler suits; install g++-%d, or run: %s", objection,
             compiler_wanted_gcc(toolkit), compiler_install_hint(toolkit));
}

Problem *plan_host_compiler(Plan *plan)
{
    const Compiler *pinned;
    Problem *problem = host_compiler_pinned(&plan->settings, &pinned);
    if (!problem && pinned)
        rewrite_host_compiler(&plan->command, pinned->program,
                              settings_cite(&plan->settings, KEY_HOST_COMPILER));
    else if (settings_are(&plan->settings, KEY_HOST_COMPILER, "auto"))
        replace_unsuited(plan);
    return problem;
}
