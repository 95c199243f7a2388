#include "shim/call/plan.h"

#include "shim/base/path.h"
#include "shim/call/headers.h"
#include "shim/call/host.h"
#include "shim/context/cache.h"
#include "shim/cuda_root/door.h"
#include "shim/cuda_root/view.h"
#include "shim/rewrite/rewrite.h"
#include "shim/system/gpu.h"
#include "shim/toolkit/layout.h"

static bool is_disabled(const Plan *plan)
{
    return settings_are(&plan->settings, KEY_DISABLE, "1");
}

Problem *plan_read(Plan *plan, const char *root, Strings arguments)
{
    *plan = (Plan){0};
    if (root && is_door(root))
        plan->door = root;
    else if (root && view_nvcc(root))
        plan->view = root;
    Problem *problem = settings_load(&plan->settings, process_start_folders());
    Problem *unreadable = command_read(&plan->command, arguments);
    return problem || is_disabled(plan) ? problem : unreadable;
}

static Problem *go_through_view(Plan *plan)
{
    const Toolkit *toolkit = plan->selection.toolkit;
    plan->selection.program = toolkit->nvcc;
    if (plan->door && same(door_nvcc(plan->door), toolkit->nvcc))
        plan->view = path_real(path_join(plan->door, "view"));
    return plan->view ? NULL : view_prepare(toolkit, &plan->view);
}

Problem *plan_select(Plan *plan)
{
    const char *behind_view = plan->view ? view_nvcc(plan->view) : NULL;
    if (is_disabled(plan)) {
        plan->selection = select_without_shim(behind_view);
        return plan->selection.program
                   ? NULL
                   : problem_fix(problem_new("the shim is disabled, and no other nvcc is on PATH"),
                                 "undo %s", settings_cite(&plan->settings, KEY_DISABLE));
    }
    plan->torch = torch_of_build(&plan->command);
    Request request = {&plan->settings, plan->torch, behind_view,
                       command_has(&plan->command, OPTION_VERSION)};
    Problem *problem = select_toolkit(&request, &plan->selection);
    if (!problem && behind_view)
        problem = view_check(plan->view, plan->selection.toolkit);
    if (problem || (problem = agree_with_headers(plan)))
        return problem;
    const Toolkit *toolkit = plan->selection.toolkit;
    if (!toolkit) {
        note(DECISION, "%s runs unchanged: the toolkit behind it is unknown",
             plan->selection.program);
        return NULL;
    }
    note(DECISION, "%s", selection_text(&plan->selection));
    if (!plan->view && layout_needs_view(toolkit) && (problem = go_through_view(plan)))
        return problem;
    return settings_apply(&plan->settings, toolkit->version);
}

static TargetFacts target_facts(const Plan *plan)
{
    const Settings *settings = &plan->settings;
    TargetFacts facts = {plan->selection.toolkit, settings};
    bool native = settings_are(settings, KEY_ARCH, "native");
    bool local = settings_are(settings, KEY_GPUS, "auto");
    Machine machine = native || local ? machine_detect(facts.toolkit->root) : (Machine){0};
    if (local) {
        facts.gpus = machine_archs(&machine);
        facts.driver_reads = machine.newest_cuda;
    } else {
        archs_parse(settings_value(settings, KEY_GPUS), &facts.gpus);
    }
    if (native)
        facts.only = machine_archs(&machine);
    else
        archs_parse(settings_value(settings, KEY_ARCH), &facts.only);
    if (native && !facts.only.count)
        note(NOTICE, "no GPU was found, so %s changes nothing", settings_cite(settings, KEY_ARCH));
    return facts;
}

static bool is_stream(const char *path)
{
    return same(path, "-") ||
           (after_prefix(path, "/dev/") && !same(path, "/dev/null") &&
            !after_prefix(path, "/dev/shm/")) ||
           after_prefix(path, "/proc/");
}

static bool can_run_twice(const Command *command)
{
    if (command_has(command, OPTION_RUN) || command_has(command, OPTION_PREPROCESS) ||
        command_is_probe(command))
        return false;
    EACH_ARGUMENT (argument, command) {
        OptionKind kind = argument->flag.option->kind;
        if ((kind == OPTION_INPUT || kind == OPTION_OUTPUT) && is_stream(argument->flag.value))
            return false;
    }
    return true;
}

static Problem *plan_launcher(Plan *plan)
{
    Command *command = &plan->command;
    if (!command_has(command, OPTION_COMPILE) || command_is_probe(command))
        return NULL;
    const char *in_front = unchecked_cache_in_front();
    if (in_front)
        note(NOTICE,
             "%s runs in front of the shim, and will return stale objects once a setting or "
             "the toolkit changes; fix: nvcc-shim run -- COMMAND",
             in_front);
    Problem *problem = launcher_find(&plan->settings, &plan->launcher);
    /* A cache's key is true only if it sees every flag. */
    if (plan->launcher && (variable("NVCC_PREPEND_FLAGS") || variable("NVCC_APPEND_FLAGS")))
        command_inline_variables(command);
    return problem;
}

static bool asks_for_changes(const Settings *settings)
{
    return settings->add.count || settings->remove.count || settings->chosen[KEY_ARCH] ||
           settings->chosen[KEY_MIN_ARCH] || settings->chosen[KEY_HALF_MACROS] ||
           settings->chosen[KEY_THREADS];
}

Problem *plan_rewrite(Plan *plan)
{
    Command *command = &plan->command;
    const Settings *settings = &plan->settings;
    const Toolkit *toolkit = plan->selection.toolkit;
    if (!toolkit || is_disabled(plan) || command_is_query(command) || !command->original.count)
        return NULL;
    Problem *problem = command_reread_for(command, toolkit->version.major);
    if (problem)
        return problem;
    if (command->opaque) {
        note(
            asks_for_changes(settings) ? NOTICE : DECISION,
            "the flags go to nvcc unchanged: some are malformed, or in a file that cannot be read");
        return NULL;
    }
    rewrite_flags(command, settings);
    if (targets_need_work(command, toolkit, settings)) {
        TargetFacts facts = target_facts(plan);
        problem = rewrite_targets(command, &facts);
    }
    problem = problem ? problem : plan_host_compiler(plan);
    problem = problem ? problem : plan_launcher(plan);
    plan->may_retry = settings_are(settings, KEY_HALF_MACROS, "auto") && has_half_macros(command) &&
                      can_run_twice(command);
    return problem;
}
