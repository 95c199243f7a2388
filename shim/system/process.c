#include "shim/system/system.h"

#include <sys/utsname.h>

enum { MOST_ANCESTORS = 64, START_TIME_FIELD = 19, LARGEST_FILE = 64 * MIB };

static const char *proc_path(pid_t pid, const char *name)
{
    return format("/proc/%d/%s", pid, name);
}

static Strings read_list(pid_t pid, const char *name)
{
    File file = file_head(proc_path(pid, name), LARGEST_FILE);
    return split_at_nuls(file.text, file.size);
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
    process->parent = take_number(&field);
    for (int i = 1; i < START_TIME_FIELD && field; i++)
        field = after_marker(field, " ");
    process->started = field ? slice(field, strspn(field, DIGITS)) : "";
    return process->parent;
}

static bool names_python(const char *name)
{
    return after_prefix(name, "python") || after_prefix(name, "pypy");
}

bool process_is_shell(const Process *process)
{
    return matches_any(process->name, "sh dash bash zsh ash ksh fish csh tcsh");
}

bool process_is_runner(const Process *process)
{
    return matches_any(process->name, "make gmake ninja ninja-build samu cmake");
}

static void classify(Process *process)
{
    process->is_uv = same(process->name, "uv");
    process->is_python = names_python(process->name);
    if (process->is_uv || process->is_python || process_is_shell(process) ||
        process_is_runner(process))
        return;
    const char *program = process_link(process, "exe");
    process->is_python = program && names_python(path_name(program));
}

static const char *host_name(void)
{
    struct utsname host;
    uname(&host);
    return join(split(host.nodename, "/ "), "_");
}

const char *process_id(const Process *process)
{
    return format("%s %d %s", host_name(), process->pid, process->started);
}

const char *process_own_id(void)
{
    Process own;
    return read_status(getpid(), &own) < 0 ? NULL : process_id(&own);
}

Life process_life(const char *id)
{
    Strings parts = split(id, " ");
    if (parts.count == 3 && !same(parts.at[0], host_name()))
        return LIFE_UNKNOWN;
    Process process;
    return parts.count == 3 && read_status(take_number(&parts.at[1]), &process) >= 0 &&
                   same(process.started, parts.at[2])
               ? LIFE_RUNNING
               : LIFE_ENDED;
}

static Time read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return time_of(now);
}

Time time_of(struct timespec time)
{
    return time.tv_sec * SECOND + time.tv_nsec;
}

Time file_time(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? time_of(status.st_mtim) : 0;
}

Time file_arrival(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? time_of(status.st_ctim) : 0;
}

Time time_now(void)
{
    return read_clock(CLOCK_REALTIME);
}

Time process_start_time(const Process *process)
{
    return time_now() - read_clock(CLOCK_BOOTTIME) + strtoll(process->started, NULL, 10) * TICK;
}

Processes process_all(void)
{
    Processes all = {0};
    EACH (name, folder_names("/proc")) {
        Process process;
        pid_t pid = take_number(name);
        if (pid > 0 && pid != getpid() && read_status(pid, &process) >= 0)
            PUSH(all, process);
    }
    return all;
}

/* sccache compiles in a server. The build stands above the client that waits in this directory. */
static pid_t above_client_of(const Process *server)
{
    const Process *client = FIND(other, process_all(),
                                 other->pid != server->pid && other->parent != server->pid &&
                                     same(other->name, server->name) &&
                                     same(process_link(other, "cwd"), working_folder()));
    return (client ? client : server)->parent;
}

Processes process_ancestors(void)
{
    static Processes ancestors;
    if (ancestors.at)
        return ancestors;
    RESERVE(ancestors, 1);
    Process process;
    for (pid_t pid = getppid();
         pid > 0 && ancestors.count < MOST_ANCESTORS && read_status(pid, &process) >= 0;) {
        classify(&process);
        PUSH(ancestors, process);
        pid = ancestors.count == 1 && same(process.name, "sccache") ? above_client_of(&process)
                                                                    : process.parent;
    }
    return ancestors;
}

const Process *process_above(const char *id)
{
    return FIND(process, process_ancestors(), same(process_id(process), id));
}

Strings process_start_folders(const char *first)
{
    Strings folders = STRINGS(first);
    EACH (process, process_ancestors()) {
        const char *folder =
            process->is_python || process->is_uv ? process_link(process, "cwd") : NULL;
        if (folder && *folder == '/')
            strings_add_once(&folders, folder);
    }
    return folders;
}

const char *process_link(const Process *process, const char *name)
{
    return path_link(proc_path(process->pid, name));
}

const char *process_variable(const Process *process, const char *name)
{
    return FIRST(entry, read_list(process->pid, "environ"),
                 after_prefix(*entry, CONCAT(name, "=")));
}

Strings process_arguments(const Process *process)
{
    return read_list(process->pid, "cmdline");
}

const char *process_mapped_file(const Process *process, const char *suffix)
{
    Strings lines = split(file_head(proc_path(process->pid, "maps"), LARGEST_FILE).text, "\n");
    return FIRST(line, lines, ends_with(*line, suffix) ? strchr(*line, '/') : NULL);
}
