#include "shim/host/trial.h"

#include "shim/base/child.h"
#include "shim/base/file.h"
#include "shim/base/path.h"
#include "shim/base/state.h"

#include <unistd.h>

#define SOURCE "nvcc-shim-trial.cu"

enum { TRIAL_SECONDS = 120, LONGEST_ERROR = 300 };

/* These are the headers that new compilers and new libc releases break. */
static const char source[] = "#include <cmath>\n"
                             "#include <functional>\n"
                             "#include <string>\n"
                             "#if STANDARD >= 20 && __cplusplus <= 201703L || STANDARD >= 17 && __cplusplus <= 201402L\n"
                             "#error this compiler lacks the C++ standard that the build needs\n"
                             "#endif\n"
                             "__global__ void root(float *x) { *x = std::sqrt(*x); }\n"
                             "std::function<int(std::string)> size = [](std::string s) { return s.size(); };\n";

static const char *first_error(const char *output)
{
    Strings lines = split(output, "\n");
    EACH (line, lines)
        if (strstr(*line, ": error") && !strstr(*line, "No space left"))
            return format("%.*s", LONGEST_ERROR, *line);
    return NULL;
}

/* The record: "" for success, else the error. None when the compile failed for another reason. */
static Strings compile_in(const char *folder, const Compiler *compiler, const Toolkit *toolkit, int standard)
{
    if (!file_write(path_join(folder, SOURCE), source, strlen(source), 0600))
        return (Strings){0};
    Child child = {.words = STRINGS(toolkit->nvcc, SOURCE, "-c", "-ccbin", compiler->program, format("-DSTANDARD=%d", standard),
                                    standard ? format("-std=c++%02d", standard) : NULL),
                   .changes = toolkit_probe_variables(toolkit), .folder = folder, .seconds = TRIAL_SECONDS};
    /* Debian's nvcc takes its tools from PATH. */
    strings_extend(&child.changes, STRINGS("LC_ALL=C", CONCAT("PATH=", join(path_folders(), ":"))));
    if (toolkit->layout->in_system_folders)
        child.changes.at[child.changes.count - 1] = CONCAT("PATH=", toolkit->root, "/bin:", join(path_folders(), ":"));
    Outcome outcome = child_ask(child);
    return STRINGS(outcome.succeeded ? "" : outcome_was_cut_short(&outcome) ? NULL : first_error(outcome.text));
}

const char *trial_error(const Compiler *compiler, const Toolkit *toolkit, int standard)
{
    const char *name = CONCAT("trial-", digest(STRINGS(compiler->program, toolkit->nvcc, decimal((unsigned)standard))));
    const char *key = digest(STRINGS(compiler->stamp, toolkit->stamp, digest(STRINGS(variable("CPATH"))), digest(STRINGS(variable("CPLUS_INCLUDE_PATH")))));
    Strings record = cache_load(name);
    if (record.count == 2 && same(record.at[1], key))
        return *record.at[0] ? record.at[0] : NULL;

    /* Parallel compiles wait for one trial. With nowhere to keep the answer there is none. */
    const char *path = state_path("cache/trial.lock");
    int lock = path ? lock_file(path, true) : -1;
    if (lock < 0)
        return NULL;
    record = cache_load(name);
    if (record.count != 2 || !same(record.at[1], key)) {
        const char *folder = temporary_name(path);
        record = compile_in(folder, compiler, toolkit, standard);
        remove_tree(folder);
        if (record.at)
            cache_store(name, STRINGS(record.at[0], key));
    }
    close(lock);
    return record.at && *record.at[0] ? record.at[0] : NULL;
}
