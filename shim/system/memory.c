#include "shim/system/system.h"

#define LIBBSD_OPENBSD_VIS
#include <bsd/vis.h>
#include <sched.h>

#define UNITS "kmgt"
#define UNKNOWN UINT64_MAX

uint64_t size_parse(const char *text)
{
    const char *number = slice(text, strspn(text, DIGITS "."));
    const char *unit = lower(trim(text + strlen(number)));
    char *end;
    double size = strtod(number, &end);
    if (*end || !matches_any(unit, "[" UNITS "] [" UNITS "]b [" UNITS "]i [" UNITS "]ib"))
        return 0;
    size *= (double)(1ULL << 10 * (strcspn(UNITS, slice(unit, 1)) + 1));
    return size < (double)INT64_MAX ? (uint64_t)size : 0;
}

const char *size_text(uint64_t bytes)
{
    double mebibytes = (double)bytes / MIB;
    return mebibytes < KIB ? format("%.0fM", mebibytes)
                           : replace_all(format("%.1fG", mebibytes / KIB), ".0", "");
}

static Strings lines_of(const char *folder, const char *name)
{
    return split(file_head(path_join(folder, name), 64 * (size_t)MIB).text, "\n");
}

/* The number after `label` on a line; `otherwise` when there is none, or it is "max" or -1. */
static uint64_t number_in(Strings lines, const char *label, uint64_t otherwise)
{
    const char *rest = FIRST(line, lines, after_prefix(*line, label));
    return rest && strspn(trim(rest), DIGITS) ? strtoull(rest, NULL, 10) : otherwise;
}

/* In mountinfo a space is \040. */
static const char *unescaped(const char *field)
{
    char *text = allocate(strlen(field) + 1);
    return strunvis(text, field) < 0 ? field : text;
}

/* This process's group for a controller of cgroup 1, or with "" for cgroup 2. */
static const char *own_group(const char *root, const char *controller)
{
    EACH (line, lines_of(root, "proc/self/cgroup")) {
        const char *names = after_marker(*line, ":"), *group = after_marker(names, ":");
        if (group && strstr(CONCAT(",", slice(names, (size_t)(group - 1 - names)), ","),
                            CONCAT(",", controller, ",")))
            return group;
    }
    return NULL;
}

/* That group's directory, and then those above it as far as they are mounted. */
static Strings group_folders(const char *root, const char *controller)
{
    const char *group = own_group(root, controller);
    Strings folders = {0};
    EACH (mount, group ? lines_of(root, "proc/self/mountinfo") : (Strings){0}) {
        Strings fields = split(*mount, " "), kind = split(after_marker(*mount, " - "), " ,");
        if (fields.count < 5 || !kind.at || !same(kind.at[0], *controller ? "cgroup" : "cgroup2") ||
            (*controller && !strings_have(kind, controller)))
            continue;
        /* A container sees only its own part of the tree, at the mount point. */
        const char *top = unescaped(fields.at[3]), *point = CONCAT(root, unescaped(fields.at[4]));
        if (!path_within(group, top))
            continue;
        for (const char *inner = path_from("/", group + strlen(top));; inner = path_parent(inner)) {
            PUSH(folders, CONCAT(point, inner));
            if (same(inner, "/"))
                break;
        }
    }
    return folders;
}

/* Past memory.high a build is not killed, but crawls. */
static const struct {
    const char *controller, *limits, *usage, *statistic_prefix;
} memory_files[] = {
    {"memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"},
    {"", "memory.max memory.high", "memory.current", ""},
};

/* What is in use, less the caches that the kernel gives up when asked. */
static uint64_t held_in(const char *folder, const char *usage, const char *prefix)
{
    Strings statistics = lines_of(folder, "memory.stat");
    Strings caches = STRINGS("active_file ", "inactive_file ", "slab_reclaimable ");
    uint64_t held = number_in(lines_of(folder, usage), "", 0);
    EACH (cache, caches) {
        uint64_t size = number_in(statistics, CONCAT(prefix, *cache), 0);
        held -= MIN(held, size);
    }
    return held;
}

uint64_t memory_available(const char *root)
{
    uint64_t room = number_in(lines_of(root, "proc/meminfo"), "MemAvailable:", UNKNOWN);
    room = room == UNKNOWN ? room : room * KIB;
    EACH (files, ROWS(memory_files))
        EACH (folder, group_folders(root, files->controller))
            EACH (name, split(files->limits, " ")) {
                uint64_t limit = number_in(lines_of(*folder, *name), "", UNKNOWN);
                /* In a container the parents are out of sight, but cgroup 1 gives their limit. */
                limit = MIN(limit, number_in(lines_of(*folder, "memory.stat"),
                                             "hierarchical_memory_limit ", UNKNOWN));
                uint64_t held = held_in(*folder, files->usage, files->statistic_prefix);
                room = limit == UNKNOWN ? room : MIN(room, limit - MIN(limit, held));
            }
    return MAX(room, 1);
}

/* Like ninja, this reads the process's own group alone, and rounds down. */
static uint64_t processor_quota(const char *root)
{
    Strings old = group_folders(root, "cpu"), new = group_folders(root, "");
    Strings quota = {0}, period = {0};
    if (old.at) {
        quota = lines_of(old.at[0], "cpu.cfs_quota_us");
        period = lines_of(old.at[0], "cpu.cfs_period_us");
    } else if (new.at) {
        quota = lines_of(new.at[0], "cpu.max");
        period = split(after_marker(join(quota, ""), " "), " ");
    }
    uint64_t time = number_in(quota, "", UNKNOWN), span = number_in(period, "", 0);
    return time == UNKNOWN || !span ? UNKNOWN : time / span;
}

int processors_usable(const char *root)
{
    cpu_set_t set;
    uint64_t processors = (uint64_t)sysconf(_SC_NPROCESSORS_ONLN);
    if (sched_getaffinity(0, sizeof set, &set) == 0)
        processors = (uint64_t)CPU_COUNT(&set);
    return (int)MAX(MIN(processors, processor_quota(root)), 1);
}
