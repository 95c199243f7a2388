#include "shim/install/install.h"

#include "shim/doctor/checks.h"

#define BEFORE_UV "/before-uv"
#define OF_SCRIPT "_NVCC_SHIM_OF_SCRIPT"

static void lead_with(const char *name, const char *directory)
{
    Strings entries = STRINGS(directory);
    EXTEND(entries, FILTER(entry, variable(name) ? search_folders(variable(name)) : (Strings){0},
                           !same(*entry, directory)));
    setenv(name, join(entries, ":"), 1);
}

/* A script's `uv` becomes a line of its own. The one that it finds is next on PATH at that time. */
static void stand_before_uv(const char *package)
{
    const char *script = CONCAT(path_parent(package), BEFORE_UV "/uv");
    const char *text = CONCAT("#!/bin/sh\n" OF_SCRIPT "=1 exec ",
                              shell_word(own_program("nvcc-shim")), " run -- uv \"$@\"\n");
    if (find_program("uv") && file_ensure(script, text, 0777))
        lead_with("PATH", path_parent(script));
}

InstallLine install_begin(Strings command)
{
    InstallLine line = install_line_read(command);
    line.is_of_script = variable(OF_SCRIPT);
    unsetenv(OF_SCRIPT);
    if (same(path_name(command.at[0]), "uv"))
        setenv("PATH", join(FILTER(entry, path_folders(), !ends_with(*entry, BEFORE_UV)), ":"), 1);
    return line;
}

bool install_may_lack_toolkit(const InstallLine *line)
{
    return line->is_of_script || (line->installer == PIP &&
                                  FIND(each, line->torch, same(requirement_name(*each), "torch")));
}

void install_prepare(const InstallLine *line)
{
    const char *package = python_package();
    if (package)
        lead_with("PYTHONPATH", path_join(package, "boot"));
    if (line->installer == UNKNOWN_INSTALLER)
        note(NOTICE, "this installer is not one that nvcc-shim knows, so it runs unchanged: its "
                     "builds get the toolkit, but not the environment's PyTorch");
    else if (line->installer == UV_PROJECT)
        uv_project_prepare(line);
    else if (line->installer == UV_OTHER || line->installer == UV_PIP)
        uv_prepare(line);
    else if (package && line->installer == NO_INSTALLER &&
             !same(path_name(line->words.at[0]), "uv"))
        stand_before_uv(package);
}

/* Under `run` a build lacks PyTorch only when the environment has none to lend. */
static const Problem *in_this_environment(const Problem *problem, const InstallLine *line)
{
    const char *python = installer_python(line->words);
    if (!same(problem->id, "isolated-build") || !python || torch_of_python(python, TORCH_NEARBY))
        return problem;
    const char *install = line->installer == UV_PROJECT ? "uv add"
                          : line->installer == UV_PIP
                              ? CONCAT("uv pip install --python ", shell_word(python))
                              : CONCAT(shell_word(python), " -m pip install");
    return problem_fix(problem_new("no-torch",
                                   "this package builds against PyTorch, and %s has none",
                                   path_prefix(python)),
                       "%s torch && %s", install, build_again());
}

static void explain_failure(const InstallLine *line, int capture)
{
    FILE *log = lseek(capture, 0, SEEK_SET) == 0 ? fdopen(capture, "r") : NULL;
    EACH (problem, log ? examine_log(log) : (Problems){0})
        if (!same((*problem)->id, "unknown-error") || line->installer != SETUP_PY)
            problem_print(in_this_environment(*problem, line));
}

static const char *no_progress(void)
{
    return NULL;
}

Outcome install_run(const InstallLine *line, Strings words)
{
    Child child = {.words = words};
    int capture = line->installer >= SETUP_PY ? capture_open() : -1;
    progress_begin();
    Outcome outcome =
        capture < 0 ? child_run(&child)
                    : terminal_relay(child, capture, line->is_quiet ? no_progress : progress_text);
    if (line->installer == UV_PROJECT)
        uv_project_finish(line);
    uv_cache_leave();
    fputs(join(build_waiting_notices(), ""), stderr);
    const char *summary = capture < 0 || line->is_quiet ? NULL : progress_summary();
    if (summary)
        say("%s", summary);
    if (capture >= 0 && !outcome.succeeded && !outcome.signal)
        explain_failure(line, capture);
    return outcome;
}
