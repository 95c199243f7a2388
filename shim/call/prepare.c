#include "shim/call/call.h"

#include "shim/rewrite/rewrite.h"

/* C++ that has nothing to do with CUDA is compiled whatever is wrong with the toolkit. */
static Problem *decide_cxx(Call *call, RealCompiler real, Problem *problem)
{
    call->compiler = real.compiler;
    if (!problem || cuda_folders_named(call->command, NULL).count)
        return problem;
    call->context.selection = (Selection){0};
    return NULL;
}

Problem *call_decide(Call *call, Request request, RealCompiler real, Strings arguments)
{
    *call = (Call){.command = NEW(Command), .launcher = real.launcher};
    Problem *unreadable =
        command_read_for(real.compiler ? DRIVER_CXX : DRIVER_NVCC, call->command, arguments);
    request.command = call->command;
    Problem *problem = context_resolve(&call->context, request);
    if (!problem && !context_is_disabled(&call->context))
        problem = unreadable;
    if (real.compiler)
        return decide_cxx(call, real, problem);
    call->compiler = call->context.selection.program;
    if (!problem && !call->compiler)
        return problem_fix(
            problem_new("disabled", "the shim is disabled, and no other nvcc is on PATH"),
            "undo %s", settings_cite(&call->context.settings, KEY_DISABLE));
    if (!problem && !call->context.selection.toolkit)
        note(DECISION, "%s runs unchanged: the toolkit behind it is unknown", call->compiler);
    return problem;
}

static bool has_source(const Command *command, const char *patterns)
{
    EACH_ARGUMENT (argument, command)
        if (argument->flag.option->kind == OPTION_INPUT &&
            matches_any(argument->flag.word, patterns))
            return true;
    return false;
}

static bool can_run_twice(const Command *command)
{
    /* Unlike -M, -E is how compiler caches and configure scripts ask questions. */
    const Argument *phase = command_last(command, OPTION_PREPROCESS);
    if (command_has(command, OPTION_RUN) || command_is_probe(command) ||
        (phase && same(phase->flag.option->long_name, "preprocess")))
        return false;
    bool names_library = false;
    EACH_ARGUMENT (argument, command) {
        OptionKind kind = argument->flag.option->kind;
        if ((kind == OPTION_INPUT || kind == OPTION_OUTPUT) && is_stream(argument->flag.value))
            return false;
        names_library |= same(argument->flag.option->long_name, "library");
    }
    return (names_library || command_has(command, OPTION_LANGUAGE) ||
            has_source(command, "*.cu " CXX_SOURCES)) &&
           !is_feature_test(command);
}

/* ccache takes the word after -Xcompiler for the preprocessor's, and leaves it out of its key. */
static void join_host_flags(Command *command)
{
    EACH_ARGUMENT (argument, command) {
        Flag flag = argument->flag;
        if (flag.option->kind == OPTION_HOST_FLAGS && flag.separate && *flag.value)
            command_replace(
                command, argument,
                flags_read_for(DRIVER_NVCC, STRINGS(CONCAT(flag.word, "=", flag.value))));
    }
}

static Problem *settle_launcher(Call *call)
{
    Command *command = call->command;
    if (!command_has(command, OPTION_COMPILE) || command_is_probe(command)) {
        call->launcher = NULL;
        return NULL;
    }
    const char *launcher;
    Problem *problem = launcher_find(&call->context.settings, &launcher);
    call->launcher = launcher ? launcher : call->launcher;
    /* A cache's key is true only if it sees every flag. */
    if (call->launcher && command->driver == DRIVER_NVCC &&
        (variable("NVCC_PREPEND_FLAGS") || variable("NVCC_APPEND_FLAGS")))
        command_inline_variables(command);
    if (call->launcher) {
        command_inline_files(command);
        join_host_flags(command);
    }
    if (call->launcher && is_too_long(command_words(command)))
        call->launcher = NULL;
    return problem;
}

static bool asks_for_changes(const Settings *settings, Driver driver)
{
    if (driver == DRIVER_CXX)
        return settings->cxx_add.count || settings->cxx_remove.count;
    return settings->add.count || settings->remove.count || settings->chosen[KEY_ARCH] ||
           settings->chosen[KEY_MIN_ARCH] || settings->chosen[KEY_HALF_MACROS] ||
           settings->chosen[KEY_THREADS];
}

/* Behind a wrapper script the shim may come by a second time, and as CC it meets C too. */
static bool takes_flags(const Command *command)
{
    if (command->driver == DRIVER_NVCC)
        return !variable(REWRITTEN_VARIABLE);
    return !command_has(command, OPTION_COMPILE) || has_source(command, CXX_SOURCES);
}

Problem *call_rewrite(Call *call)
{
    Command *command = call->command;
    const Settings *settings = &call->context.settings;
    const Toolkit *toolkit = call->context.selection.toolkit;
    if (!toolkit || context_is_disabled(&call->context) || command_is_query(command) ||
        !command->original.count)
        return NULL;
    Problem *problem = command_reread_for(command, toolkit->version);
    if (problem)
        return problem;
    if (command->opaque) {
        note(asks_for_changes(settings, command->driver) ? NOTICE : DECISION,
             "the flags go to the compiler unchanged: some are malformed, or in a file that cannot "
             "be read");
        return NULL;
    }
    if (takes_flags(command))
        rewrite_flags(command, settings);
    problem = agree_with_folders(call);
    problem = problem ? problem : settle_launcher(call);
    if (command->driver == DRIVER_NVCC) {
        if (command_has(command, OPTION_THREADS) && !settings->chosen[KEY_THREADS])
            fit_threads(command, settings);
        problem = problem ? problem : settle_targets(call);
        problem = problem ? problem : settle_host_compiler(call, command);
    }
    hide_state_directory(call);
    call->may_retry =
        can_run_twice(command) &&
        (settings_are(settings, KEY_CURES, "auto") || settings_are(settings, KEY_SPEED, "auto") ||
         !settings_are(settings, KEY_MEMORY, "off") ||
         (settings_are(settings, KEY_HALF_MACROS, "auto") && has_half_macros(command)));
    return problem;
}
