#include "shim/host/host.h"

#define SOURCE "nvcc-shim-trial.cu"

enum { TRIAL_SECONDS = 120, LONGEST_ERROR = 300 };

/* These are the headers that new compilers and new libc releases break. */
static const char source[] =
    "#include <cmath>\n"
    "#include <functional>\n"
    "#include <string>\n"
    "#if STANDARD >= 20 && __cplusplus <= 201703L || STANDARD >= 17 && __cplusplus <= 201402L\n"
    "#error this compiler lacks the C++ standard that the build needs\n"
    "#endif\n"
    "__global__ void root(float *x) { *x = std::sqrt(*x); }\n"
    "std::function<int(std::string)> size = [](std::string s) { return s.size(); };\n";

/* "" for success, else the first error; NULL when the failure says nothing about the compiler. */
static const char *verdict(const Compiler *compiler, const Outcome *outcome)
{
    if (outcome->succeeded)
        return "";
    /* A file that was cut off gives the next stage errors that look like any other. */
    Problem *full =
        disk_problem(CONCAT("a trial of ", compiler->program), STATE_DISK, outcome->text);
    if (full)
        note_problem(full);
    const char **error = FIND(line, split(outcome->text, "\n"), strstr(*line, ": error"));
    return error && !full && !outcome_was_cut_short(outcome) ? format("%.*s", LONGEST_ERROR, *error)
                                                             : NULL;
}

static Outcome compile_in(const char *folder, const Compiler *compiler, const Toolkit *toolkit,
                          int standard)
{
    if (!folder || !file_write(path_join(folder, SOURCE), source, strlen(source), 0600))
        return (Outcome){.text = strerror(errno)};
    Child child = {.words = STRINGS(toolkit->nvcc, SOURCE, "-c", "-ccbin", compiler->program,
                                    format("-DSTANDARD=%d", standard),
                                    standard ? format("-std=c++%02d", standard) : NULL),
                   .changes = toolkit_probe_variables(toolkit),
                   .folder = folder,
                   .seconds = TRIAL_SECONDS};
    /* Debian's nvcc takes its tools from PATH. */
    const char *tools = toolkit->layout->in_system_folders ? CONCAT(toolkit->root, "/bin:") : "";
    strings_extend(&child.changes, STRINGS("LC_ALL=C", "TMPDIR=.",
                                           CONCAT("PATH=", tools, join(path_folders(), ":"))));
    return child_ask(child);
}

/* One trial serves gcc and its g++. A script may do anything, so it has its own. */
static const Compiler *as_cxx(const Compiler *compiler)
{
    const Compiler *cxx = compiler_at(compiler_cxx_driver(compiler));
    bool is_twin = program_kind(compiler->program) != PROGRAM_SCRIPT &&
                   version_compare(compiler->version, cxx->version) == 0;
    return is_twin ? cxx : compiler;
}

const char *trial_error(const Compiler *compiler, const Toolkit *toolkit, int standard)
{
    compiler = as_cxx(compiler);
    /* c++ is mostly a link to g++. But one program may stand for several, by the name of its link.
     */
    const char *name = CONCAT(
        "trial-", digest(STRINGS(toolkit->nvcc, format("%d", standard), compiler->family,
                                 version_text(compiler->version), path_real(compiler->program))));
    const char *stamp =
        digest(STRINGS(compiler->stamp, toolkit->stamp, digest(STRINGS(variable("CPATH"))),
                       digest(STRINGS(variable("CPLUS_INCLUDE_PATH")))));
    const char *error = cache_load(name, stamp), *path = state_path("cache/trial.lock");
    /* Parallel compiles wait for one trial. With nowhere to keep the answer there is none. */
    int lock = !error && path ? lock_file(path, true) : -1;
    if (!error && path && (lock < 0 || !(error = cache_load(name, stamp)))) {
        const char *folder = lock < 0 ? NULL : temporary_name(path);
        Outcome outcome = compile_in(folder, compiler, toolkit, standard);
        if ((error = verdict(compiler, &outcome)))
            cache_store(name, stamp, error);
        if (folder)
            remove_tree(folder);
    }
    close(lock);
    return error && *error ? error : NULL;
}
