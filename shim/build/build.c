#include "shim/build/builds.h"

#define RUN_VARIABLE "_NVCC_SHIM_RUN"

static Build current;
static Strings own_words; /* of `run`, whose state directory may not be writable */

/* pip and build run _in_process.py; uv, and pip for a legacy setup.py, pass a script with -c. */
bool process_is_setup(const Process *process)
{
    Strings words = process->is_python ? process_arguments(process) : (Strings){0};
    return FIND(word, words,
                word != words.at && same(word[-1], "-c")
                    ? matches_any(*word, "*setup.py* *backend.* *as?backend*")
                    : matches_any(path_name(*word), "setup*.py _in_process.py"));
}

static bool is_installer(const Process *process)
{
    Strings words = process->is_python ? process_arguments(process) : (Strings){0};
    const char *first = words.count > 1 ? words.at[1] : "";
    if (same(first, "-m") && words.count > 2)
        first = words.at[2];
    return process->is_uv || matches_any(path_name(first), "pip pip3* __pip-runner__.py");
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
    build.owner = build.python && process_is_setup(build.python) ? build.python : build.runner;
    build.is_loose = !build.owner;
    if (build.is_loose && script)
        build.python = NULL;
    if (build.is_loose)
        build.owner = script ? script : build.python ? build.python : line;
    return build;
}

/* `cmake --build` may stand anywhere, but starts a make or a ninja in the build's directory. */
static const char *root_of(const Build *build)
{
    const char *root = NULL;
    for (const Process *process = process_ancestors().at; build->owner && process <= build->owner;
         process++)
        if ((process == build->owner || process_is_runner(process)) &&
            !same(process->name, "cmake"))
            root = process_link(process, "cwd");
    return root ? root : path_absolute(".");
}

static const char *line_of(const char *directory, Strings words)
{
    /* A script is the same whether or not its shell is named. */
    if (words.count > 1 && process_is_shell(&(Process){.name = path_name(words.at[0])}))
        words = strings_from(words.at + 1);
    return digest(STRINGS(directory, digest(masked_words(words))));
}

const Build *build_of_call(void)
{
    if (current.root)
        return &current;
    Build build = climb(process_ancestors());
    if (build.python && build.owner == build.python)
        for (const Process *above = build.python + 1; above->pid && is_installer(above); above++)
            build.installer = above;
    /* A cache's server outlives the run that started it, and keeps its variables. */
    const char *run = variable(RUN_VARIABLE);
    build.run = run && !strchr(run, '/') && process_life(run) == LIFE_RUNNING ? run : NULL;
    build.id = build.owner ? process_id(build.owner) : NULL;
    build.root = root_of(&build);
    /* An application's compiles, such as Triton's, have nothing to do with each other. */
    if (!build.is_loose || (build.owner && !build.python))
        build.line = build.run        ? running_fact(build.run, FACT_LINE)
                     : build.is_loose ? line_of(build.root, process_arguments(build.owner))
                                      : NULL;
    build.line = build.line ? build.line : "";
    current = build;
    return &current;
}

bool build_is_starting(void)
{
    const Build *build = build_of_call();
    return !build->is_loose && !build->runner;
}

static const char *own_stream(void)
{
    struct stat status = {0};
    fstat(STDERR_FILENO, &status);
    return format("%llx:%llx", (unsigned long long)status.st_dev,
                  (unsigned long long)status.st_ino);
}

void build_begin(Strings command, const char *options)
{
    const char *id = process_own_id(), *directory = path_absolute(".");
    current = (Build){id, id, .is_loose = true, directory, line_of(directory, command)};
    own_words = command;
    setenv(RUN_VARIABLE, id ? id : "", 1);
    running_add(id, FACT_WORD, masked_words(command));
    running_add(id, FACT_OPTIONS, STRINGS(options));
    running_add(id, FACT_LINE, STRINGS(current.line));
    running_add(id, FACT_STREAM, STRINGS(own_stream()));
}

Strings build_waiting_notices(void)
{
    return running_facts(current.run, FACT_WAITING);
}

void build_end(void)
{
    running_end(current.run);
}

bool build_defers_notices(void)
{
    const char *stream = running_fact(build_of_call()->run, FACT_STREAM);
    return stream && !same(stream, own_stream());
}

Strings build_new_notices(Strings texts)
{
    const Build *build = build_of_call();
    const char *id = build->run         ? build->run
                     : build->installer ? process_id(build->installer)
                     : build->is_loose  ? NULL
                                        : build->id;
    Strings fresh = running_add(id, FACT_NOTICE, set_of(texts).items);
    if (build_defers_notices())
        running_add(id, FACT_WAITING, fresh);
    return fresh;
}

Strings build_command(void)
{
    const Build *build = build_of_call();
    Strings given = own_words.count ? own_words : running_facts(build->run, FACT_WORD);
    if (given.count)
        return given;
    if (build->installer)
        return process_arguments(build->installer);
    /* Nobody types the ninja of a JIT build. */
    if (build->python && build->runner && process_mapped_file(build->python, "/libtorch_python.so"))
        return process_arguments(build->python);
    if (!build->is_loose || *build->line)
        return process_arguments(build->owner);
    Strings own = process_arguments(&(Process){getpid()});
    if (!own.at || same(path_name(own.at[0]), "nvcc-shim"))
        return (Strings){0};
    own.at[0] = path_name(own.at[0]);
    return own;
}

const char *build_under_run(const char *options)
{
    Strings words = build_command();
    const char *given = running_fact(build_of_call()->run, FACT_OPTIONS);
    options = *options || !given ? options : given;
    return CONCAT("nvcc-shim run ", options, *options ? " -- " : "-- ",
                  words.count ? shell_line(words) : "pip install .");
}

const char *build_again(void)
{
    return build_of_call()->run ? build_under_run("") : shell_line(build_command());
}
