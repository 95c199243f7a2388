#include "shim/system/build.h"

#include "shim/base/file.h"
#include "shim/base/path.h"
#include "shim/base/quote.h"

#include <unistd.h>

/* pip and build run _in_process.py; uv, and pip for a legacy setup.py, pass a script with -c. */
bool process_is_setup(const Process *process)
{
    Strings arguments = process->is_python ? process_arguments(process) : (Strings){0};
    EACH (argument, arguments) {
        bool is_script = argument != arguments.at && same(argument[-1], "-c");
        if (is_script ? strstr(*argument, "setup.py") || strstr(*argument, "backend.")
                      : matches_any(path_name(*argument), "setup*.py _in_process.py"))
            return true;
    }
    return false;
}

static bool is_installer(const Process *process)
{
    Strings words = process->is_python ? process_arguments(process) : (Strings){0};
    const char *first = words.count > 1 ? words.at[1] : "";
    if (same(first, "-m") && words.count > 2)
        first = words.at[2];
    return process->is_uv || matches_any(path_name(first), "pip pip3* __pip-runner__.py");
}

const char *build_ninja_file(const Process *process)
{
    const char *folder = after_prefix(process->name, "ninja") ? process_link(process, "cwd") : NULL;
    return folder ? file_text(path_join(folder, "build.ninja"), MIB) : NULL;
}

/* For setuptools PyTorch writes a build.ninja that only compiles, and Python links afterwards. */
static bool leaves_link_to_python(const Process *runner)
{
    const char *text = build_ninja_file(runner);
    return after_marker(text, "\nrule cuda_compile") && !strstr(text, "\nrule link");
}

typedef enum { PASSING, SHELL_LINE, SCRIPT, PROMPT } Role;

static Role role_of(const Process *process)
{
    if (matches_any(process->name, "ccache sccache nvcc xargs time timeout"))
        return PASSING;
    if (process->pid == 1 || matches_any(process->name, "sshd* tmux* systemd sudo su nvcc-shim"))
        return PROMPT;
    if (!process_is_shell(process))
        return SCRIPT;
    Strings words = process_arguments(process);
    for (size_t i = 1; i < words.count; i++)
        if (*words.at[i] != '-')
            return matches_any(words.at[i - 1], "-c -[a-z]*c")         ? SHELL_LINE
                   : matches_any(words.at[i - 1], "--*-file --rcfile") ? PROMPT
                                                                       : SCRIPT;
    return PROMPT;
}

/* Climbs past shells and wrappers to the make, ninja or Python that drives them. */
static Build climb(Processes ancestors)
{
    Build build = {0};
    const Process *script = NULL, *line = NULL;
    EACH (process, ancestors) {
        if (process->is_python) {
            build.python = process;
            break;
        }
        if (process_is_runner(process)) {
            build.runner = process;
            continue;
        }
        Role role = role_of(process);
        if (role == PROMPT || (role == SCRIPT && (build.runner || script)))
            break;
        script = role == SCRIPT ? process : script;
        line = role == SHELL_LINE && !line ? process : line;
    }
    if (build.python &&
        (process_is_setup(build.python) || (build.runner && leaves_link_to_python(build.runner))))
        build.owner = build.python;
    else
        build.owner = build.runner;
    build.is_loose = !build.owner;
    if (build.is_loose && script)
        build.python = NULL;
    if (build.is_loose)
        build.owner = script ? script : build.python ? build.python : line;
    return build;
}

const Build *build_of_call(void)
{
    static Build build;
    static bool is_known;
    if (is_known)
        return &build;
    is_known = true;
    Processes ancestors = process_ancestors();
    build = climb(ancestors);
    if (build.python && build.owner == build.python)
        for (const Process *above = build.python + 1; above->pid && is_installer(above); above++)
            build.installer = above;
    return &build;
}

bool build_is_starting(void)
{
    const Build *build = build_of_call();
    return !build->is_loose && !build->runner;
}

static Strings given_command;

void build_command_is(Strings words)
{
    given_command = words;
}

Strings build_command(void)
{
    const Build *build = build_of_call();
    if (given_command.count)
        return given_command;
    if (build->installer)
        return process_arguments(build->installer);
    /* Nobody types the ninja of a JIT build. */
    bool is_jit = build->python && build->runner &&
                  after_marker(build_ninja_file(build->runner), "\nrule link");
    if (!build->is_loose)
        return process_arguments(is_jit ? build->python : build->owner);
    Strings own = process_arguments(&(Process){getpid()});
    if (!own.at || same(path_name(own.at[0]), "nvcc-shim"))
        return (Strings){0};
    own.at[0] = path_name(own.at[0]);
    return own;
}

const char *build_under_run(const char *options)
{
    Strings words = build_command();
    return CONCAT("nvcc-shim run ", options, *options ? " -- " : "-- ",
                  words.count ? shell_line(words) : "pip install --no-build-isolation .");
}
