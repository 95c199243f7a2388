#include "shim/system/process.h"

#include "shim/base/file.h"
#include "shim/base/path.h"
#include "shim/base/state.h"

#include <fcntl.h>
#include <unistd.h>

#define SHELLS "sh dash bash zsh ash"

enum { MOST_ANCESTORS = 64, ANCESTOR_RECORDS = 16, START_TIME_FIELD = 19 };

static const char *proc_path(pid_t pid, const char *name)
{
    return CONCAT("/proc/", decimal((unsigned)pid), "/", name);
}

/* These files state no size, and some give one page a read. */
static Text read_whole(pid_t pid, const char *name)
{
    Text text = {0};
    int descriptor = open(proc_path(pid, name), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return text;
    for (ssize_t got = 1; got > 0; text.count += got > 0 ? (size_t)got : 0) {
        RESERVE(text, 4 * (size_t)KIB);
        got = read(descriptor, text.at + text.count, text.capacity - text.count - 1);
    }
    close(descriptor);
    return text;
}

static Strings read_list(pid_t pid, const char *name)
{
    Strings list = {0};
    Text text = read_whole(pid, name);
    for (size_t i = 0; i < text.count; i += strlen(text.at + i) + 1)
        PUSH(list, text.at + i);
    return list;
}

/* Returns the parent's pid, or -1 when the process is gone. */
static pid_t read_status(pid_t pid, Process *process)
{
    const char *status = file_head(proc_path(pid, "stat"), KIB / 2).text;
    const char *name = after_marker(status, "("), *field = name ? strrchr(name, ')') : NULL;
    if (!field || strlen(field) < 4 || field[2] == 'Z')
        return -1;
    *process = (Process){pid, slice(name, (size_t)(field - name))};
    field += 4;
    pid_t parent = take_number(&field);
    for (int i = 1; i < START_TIME_FIELD && field; i++)
        field = after_marker(field, " ");
    process->started = field ? slice(field, strspn(field, DIGITS)) : "";
    return parent;
}

static bool names_python(const char *name)
{
    return after_prefix(name, "python") || after_prefix(name, "pypy");
}

static void classify(Process *process)
{
    process->is_uv = same(process->name, "uv");
    process->is_python = names_python(process->name);
    if (process->is_uv || process->is_python || matches_any(process->name, SHELLS " make ninja"))
        return;
    const char *program = process_link(process, "exe");
    process->is_python = program && names_python(path_name(program));
}

static const char *identity(const Process *process)
{
    return CONCAT(decimal((unsigned)process->pid), ".", process->started);
}

/* sccache compiles in a server. The build stands above the client that waits in this folder. */
static pid_t above_client_of(const Process *server, pid_t otherwise)
{
    Strings names = folder_names("/proc");
    EACH (name, names) {
        const char *digits = *name;
        Process other;
        pid_t pid = take_number(&digits);
        pid_t parent = pid > 0 && pid != server->pid ? read_status(pid, &other) : -1;
        if (parent > 0 && parent != server->pid && same(other.name, server->name) &&
            same(process_link(&other, "cwd"), working_folder()))
            return parent;
    }
    return otherwise;
}

/* The highest Python or uv; else the grandparent, since the parent is often a passing shell. */
static const Process *last_of_interest(Processes ancestors)
{
    const Process *last = ancestors.at + (ancestors.count > 1);
    EACH (process, ancestors)
        if ((process->is_python || process->is_uv) && process > last)
            last = process;
    return last;
}

/*
 * Reading /proc is the largest cost of a call. A process never gains ancestors, so once nothing of
 * interest was found above one, later calls stop there.
 */
Processes process_ancestors(void)
{
    static Processes ancestors;
    if (ancestors.at)
        return ancestors;
    RESERVE(ancestors, 1);
    const char *record = CONCAT("ancestors-", decimal((unsigned)getsid(0) % ANCESTOR_RECORDS));
    Strings known_ends = cache_load(record);
    Process process;
    for (pid_t pid = getppid(); pid > 0 && ancestors.count < MOST_ANCESTORS;) {
        pid = read_status(pid, &process);
        if (pid < 0)
            break;
        classify(&process);
        PUSH(ancestors, process);
        if (ancestors.count == 1 && same(process.name, "sccache"))
            pid = above_client_of(&process, pid);
        if (ancestors.count > 1 && strings_have(known_ends, identity(&process)))
            return ancestors;
    }
    if (ancestors.count > 2)
        cache_store(record, STRINGS(identity(last_of_interest(ancestors))));
    return ancestors;
}

const Process *process_python_caller(void)
{
    Processes ancestors = process_ancestors();
    EACH (process, ancestors) {
        if (process->is_python)
            return process;
        Strings arguments = process_arguments(process);
        if (!matches_any(process->name, SHELLS) || arguments.count < 2 ||
            !same(arguments.at[1], "-c"))
            break;
    }
    return NULL;
}

Strings process_start_folders(void)
{
    Strings folders = STRINGS(working_folder());
    Processes ancestors = process_ancestors();
    EACH (process, ancestors) {
        const char *folder =
            process->is_python || process->is_uv ? process_link(process, "cwd") : NULL;
        if (folder && *folder == '/')
            strings_add_once(&folders, folder);
    }
    return folders;
}

const char *process_start_time(pid_t pid)
{
    Process process;
    return read_status(pid, &process) < 0 ? NULL : process.started;
}

const char *process_link(const Process *process, const char *name)
{
    return path_link(proc_path(process->pid, name));
}

const char *process_variable(const Process *process, const char *name)
{
    Strings entries = read_list(process->pid, "environ");
    const char *prefix = CONCAT(name, "=");
    EACH (entry, entries)
        if (after_prefix(*entry, prefix))
            return *entry + strlen(prefix);
    return NULL;
}

Strings process_arguments(const Process *process)
{
    return read_list(process->pid, "cmdline");
}

const char *process_mapped_file(const Process *process, const char *suffix)
{
    const char *maps = text_string(read_whole(process->pid, "maps"));
    const char *end = strstr(maps, CONCAT(suffix, "\n"));
    if (!end)
        return NULL;
    end += strlen(suffix);
    const char *line = memrchr(maps, '\n', (size_t)(end - maps));
    const char *path = strchr(line ? line : maps, '/');
    return path && path < end ? slice(path, (size_t)(end - path)) : NULL;
}

/* pip and build run _in_process.py; uv, and pip for a legacy setup.py, pass a script with -c. */
bool process_is_build(const Process *process)
{
    Strings arguments = process_arguments(process);
    EACH (argument, arguments) {
        bool is_script = argument != arguments.at && same(argument[-1], "-c");
        if (is_script ? strstr(*argument, "setup.py") || strstr(*argument, "backend.")
                      : matches_any(path_name(*argument), "setup*.py _in_process.py"))
            return true;
    }
    return false;
}
