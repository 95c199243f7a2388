/* `run` and `env`: two ways to hand a build the same environment. */
#include "shim/call/call.h"
#include "shim/check/check.h"
#include "shim/cli/cli.h"
#include "shim/install/install.h"
#include "shim/speed/speed.h"

enum { CANNOT_RUN = 126, NOT_FOUND = 127 };

static void set_up(const Context *context, Environment *environment, const Invocation *invocation)
{
    stop_on(environment_apply(context, environment));
    /* A pin that names the view's own nvcc outranks every .nvccrc that the build will meet. */
    if (invocation->options[CLI_CUDA] || context->selection.by == BY_NAME)
        variable_lend(key_variable(&keys[KEY_CUDA]), context->selection.toolkit->nvcc);
}

/* CMake keeps the compiler that it first found, whatever the variables say. */
static void check_cmake_cache(const BuildLine *line, const Context *context, const char *view)
{
    Strings command = build_line_command(line);
    const char *cached = matches_any(path_name(command.at[0]), "cmake make gmake ninja")
                             ? configured_nvcc(line->folder)
                             : NULL;
    if (!cached || strings_have(command, "--fresh") ||
        strstr(join(command, " "), "CMAKE_CUDA_COMPILER"))
        return;
    const char *behind = view_nvcc(path_prefix(cached));
    if (behind ? same(behind, context->selection.toolkit->nvcc)
               : program_kind(cached) == PROGRAM_SHIM)
        return;
    Problem *problem = problem_new(
        "cmake-cache", "the CMake cache in %s names %s, which this build will use instead",
        line->folder, cached);
    note_problem(problem_fix(problem, "nvcc-shim run -- cmake %s %s",
                             shell_word(CONCAT("-DCMAKE_CUDA_COMPILER=", view, "/bin/nvcc")),
                             shell_word(line->folder)));
}

static bool is_runner(Strings command)
{
    return matches_any(path_name(command.at[0]), "make gmake ninja cmake");
}

static Request request_for(const Invocation *invocation, const BuildLine *line)
{
    Strings command = build_line_command(line);
    Request request = request_of(invocation);
    request.python = request.python ? request.python : installer_python(command);
    request.named = line->named;
    request.starts_build = true;
    request.reads_variables = !same(path_name(command.at[0]), "nvcc");
    request.directory = is_runner(command) ? line->folder : NULL;
    request.is_for_extension = invocation->options[CLI_FETCH];
    request.download = invocation->options[CLI_FETCH] ? DOWNLOAD_NOW : DOWNLOAD_OFFER;
    return request;
}

/* A build goes on without it, so nobody is asked twice. */
static void offer_ccache(const Context *context)
{
    const char *asked = "ccache-offered";
    if (!context->torch || !torch_has_headers(context->torch) || objects_ccache() ||
        !settings_are(&context->settings, KEY_SPEED, "auto") || cache_load(asked, ""))
        return;
    if (!context_fetch(context, STRINGS("--ccache")) && isatty(STDIN_FILENO))
        cache_store(asked, "", "");
}

/* Returns the words to run. */
static Strings prepare_run(const Invocation *invocation, const BuildLine *line,
                           const InstallLine *install)
{
    install_prepare(install);
    Request request = request_for(invocation, line);
    /* The choice is made again for each build that imports PyTorch. */
    bool can_wait = install_may_lack_toolkit(install);
    if (invocation->options[CLI_FETCH])
        setenv(key_variable(&keys[KEY_FETCH]), "auto", 1);
    request.download = can_wait ? DOWNLOAD_NEVER : request.download;
    Context context;
    Environment environment;
    Problem *problem = context_resolve(&context, request);
    if (can_wait && (problem ? same(problem->id, "no-toolkit") : !context.selection.toolkit))
        return line->words;
    stop_on(problem);
    if (install->installer >= SETUP_PY)
        offer_ccache(&context);
    set_up(&context, &environment, invocation);
    Strings words = build_line_pointed(line, &context, &environment);
    if (install->installer >= UV_PIP)
        words = uv_cache_enter(install, words, decision_key(&context));
    note(NOTICE, "%s", environment_text(&context, &environment));
    /* nvcc itself may be asked no more than its version, and settles its own conflicts. */
    if (request.reads_variables)
        run_join_build(&context, line->folder, is_runner(build_line_command(line)));
    check_cmake_cache(line, &context, environment.view);
    announce_notes(&context.settings, true);
    return words;
}

/* For a fix that starts the build again. */
static const char *own_options(const Invocation *invocation)
{
    Strings words = {0};
    for (CliOptionId id = 0; id < CLI_OPTIONS; id++)
        if (invocation->options[id])
            strings_extend(&words, STRINGS(CONCAT("--", cli_options[id].name),
                                           cli_options[id].value ? invocation->options[id] : NULL));
    return shell_line(words);
}

/* It waits for the build, to print what the build's own stderr could not show. */
int command_run(const Invocation *invocation)
{
    build_begin(invocation->operands, own_options(invocation));
    variables_restore(key_variable(&keys[KEY_CUDA]));
    BuildLine line = build_line_read(invocation->operands);
    InstallLine install = install_begin(build_line_command(&line));
    Settings settings;
    stop_on(settings_load(&settings, process_start_folders(working_folder())));
    install.is_quiet = settings_are(&settings, KEY_VERBOSE, "quiet");
    bool is_off = settings_are(&settings, KEY_DISABLE, "1") ||
                  (install.is_of_script && install.installer < UV_OTHER);
    install.installer = is_off ? NO_INSTALLER : install.installer;
    bool installs = install.installer >= SETUP_PY;
    Snapshot before = snapshot_take(installs ? installer_python(install.words) : NULL);
    Strings words = is_off ? line.words : prepare_run(invocation, &line, &install);
    Outcome outcome = install_run(&install, words);
    /* uv may have made the environment only now. */
    before.python = installs && !outcome.signal ? installer_python(install.words) : NULL;
    EACH (problem,
          before.python ? snapshot_check(&before, invocation->operands, &settings) : (Problems){0})
        problem_print(*problem);
    run_leave_build();
    build_end();
    if (!outcome.error)
        exit_like(&outcome);
    problem_print(problem_fix(
        problem_new("cannot-run", "cannot run %s: %s", words.at[0], strerror(outcome.error)),
        "name a program on PATH; for shell code, use sh -c"));
    return outcome.error == ENOENT ? NOT_FOUND : CANNOT_RUN;
}

static bool is_for_fish(const char *shell)
{
    Processes ancestors = process_ancestors();
    if (!shell)
        return ancestors.count && same(ancestors.at->name, "fish");
    if (!matches_any(shell, "bash zsh sh fish"))
        cli_usage_error(problem_fix(problem_new("usage", "unknown shell '%s'", shell),
                                    "name bash, zsh, sh or fish"));
    return same(shell, "fish");
}

int command_env(const Invocation *invocation)
{
    bool for_fish = is_for_fish(invocation->options[CLI_SHELL]);
    variables_restore(NULL);
    /* It sets the shell up anew, so what an earlier `env` chose counts for least. */
    Request request = request_of(invocation);
    request.root = NULL;
    request.reads_variables = true;
    request.download = DOWNLOAD_IF_SET;
    Context context;
    Environment environment;
    request.starts_build = true;
    stop_on(context_resolve(&context, request));
    if (context_is_disabled(&context))
        return 0;
    set_up(&context, &environment, invocation);
    note(NOTICE, "%s", environment_text(&context, &environment));
    announce_notes(&context.settings, true);
    EACH (entry, variables_changed()) {
        const char *name = before_any(*entry, "="), *value = after_marker(*entry, "=");
        if (!value)
            printf(for_fish ? "set -e %s; true;\n" : "unset %s;\n", name);
        else if (for_fish)
            printf("set -gx %s %s;\n", name, fish_word(value));
        else
            printf("export %s=%s;\n", name, shell_word(value));
    }
    return 0;
}
