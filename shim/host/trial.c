#include "shim/host/trial.h"

#include "shim/base/child.h"
#include "shim/base/file.h"
#include "shim/base/path.h"
#include "shim/base/self.h"
#include "shim/base/state.h"

#include <unistd.h>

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

static const char *first_error(const char *output)
{
    Strings lines = split(output, "\n");
    EACH (line, lines)
        if (strstr(*line, ": error") && !strstr(*line, "No space left"))
            return format("%.*s", LONGEST_ERROR, *line);
    return NULL;
}

/* The record: "" for success, else the error. None when the compile failed for another reason. */
static Strings compile_in(const char *folder, const Compiler *compiler, const Toolkit *toolkit,
                          int standard)
{
    if (!file_write(path_join(folder, SOURCE), source, strlen(source), 0600))
        return (Strings){0};
    Child child = {.words = STRINGS(toolkit->nvcc, SOURCE, "-c", "-ccbin", compiler->program,
                                    format("-DSTANDARD=%d", standard),
                                    standard ? format("-std=c++%02d", standard) : NULL),
                   .changes = toolkit_probe_variables(toolkit),
                   .folder = folder,
                   .seconds = TRIAL_SECONDS};
    /* Debian's nvcc takes its tools from PATH. */
    strings_extend(&child.changes, STRINGS("LC_ALL=C", CONCAT("PATH=", join(path_folders(), ":"))));
    if (toolkit->layout->in_system_folders)
        child.changes.at[child.changes.count - 1] =
            CONCAT("PATH=", toolkit->root, "/bin:", join(path_folders(), ":"));
    Outcome outcome = child_ask(child);
    return STRINGS(outcome.succeeded                 ? ""
                   : outcome_was_cut_short(&outcome) ? NULL
                                                     : first_error(outcome.text));
}

static const char *record_name(const Compiler *compiler, const Toolkit *toolkit, int standard)
{
    return CONCAT("trial-",
                  digest(STRINGS(compiler->program, toolkit->nvcc, format("%d", standard))));
}

static const char *record_key(const Compiler *compiler, const Toolkit *toolkit)
{
    return digest(STRINGS(compiler->stamp, toolkit->stamp, digest(STRINGS(variable("CPATH"))),
                          digest(STRINGS(variable("CPLUS_INCLUDE_PATH")))));
}

static Strings recorded(const Compiler *compiler, const Toolkit *toolkit, int standard)
{
    Strings record = cache_load(record_name(compiler, toolkit, standard));
    return record.count == 2 && same(record.at[1], record_key(compiler, toolkit)) ? record
                                                                                  : (Strings){0};
}

/* A build tries CXX first, and nvcc then takes gcc. They are nearly always one install. */
static Strings recorded_for_its_cxx(const Compiler *compiler, const Toolkit *toolkit, int standard)
{
    const char *own = compiler_cxx_driver(compiler);
    Strings drivers = STRINGS(own, path_join(path_parent(own), "c++"));
    EACH (driver, drivers) {
        if (!same_file(*driver, own) || program_kind(own) != PROGRAM_BINARY ||
            program_kind(compiler->program) != PROGRAM_BINARY)
            continue;
        const Compiler *twin = compiler_at(*driver);
        Strings record = recorded(twin, toolkit, standard);
        if (record.at && version_compare(twin->version, compiler->version) == 0)
            return record;
    }
    return (Strings){0};
}

/* Parallel compiles wait for one trial. With nowhere to keep the answer there is none. */
static Strings try_once(const Compiler *compiler, const Toolkit *toolkit, int standard)
{
    const char *path = state_path("cache/trial.lock");
    int lock = path ? lock_file(path, true) : -1;
    if (lock < 0)
        return (Strings){0};
    Strings record = recorded(compiler, toolkit, standard);
    record = record.at ? record : recorded_for_its_cxx(compiler, toolkit, standard);
    if (!record.at) {
        const char *folder = temporary_name(path);
        record = compile_in(folder, compiler, toolkit, standard);
        remove_tree(folder);
    }
    if (record.at)
        cache_store(record_name(compiler, toolkit, standard),
                    STRINGS(record.at[0], record_key(compiler, toolkit)));
    close(lock);
    return record;
}

const char *trial_error(const Compiler *compiler, const Toolkit *toolkit, int standard)
{
    Strings record = recorded(compiler, toolkit, standard);
    record = record.at ? record : try_once(compiler, toolkit, standard);
    return record.at && *record.at[0] ? record.at[0] : NULL;
}
