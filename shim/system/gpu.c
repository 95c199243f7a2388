#include "shim/system/system.h"

#include <sys/wait.h>

enum { SECONDS_BETWEEN_TRIES = 600, FIRST_DRIVER_WITH_ARCH = 510 };

/* The statuses with which nvidia-smi says that there is no GPU to ask. */
enum { NO_DEVICE = 6, NO_DRIVER = 9, NO_LIBRARY = 12 };

/* For when the banner does not say. */
static const struct {
    int driver;
    Version cuda;
} drivers[] = {{410, {10, 0}}, {418, {10, 1}}, {440, {10, 2}}, {450, {11, 0}}, {455, {11, 1}},
               {460, {11, 2}}, {465, {11, 3}}, {470, {11, 4}}, {495, {11, 5}}, {510, {11, 6}},
               {515, {11, 7}}, {520, {11, 8}}, {525, {12, 0}}, {530, {12, 1}}, {535, {12, 2}},
               {545, {12, 3}}, {550, {12, 4}}, {555, {12, 5}}, {560, {12, 6}}, {570, {12, 8}},
               {575, {12, 9}}, {580, {13, 0}}, {590, {13, 1}}, {595, {13, 2}}, {610, {13, 3}}};

/* Columns are told apart by their shape: drivers before 510 have no compute_cap. */
static void read_row(Machine *machine, const char *row)
{
    Gpu gpu = {"", "GPU"};
    const char *driver = NULL;
    EACH (column, split(row, ",")) {
        const char *text = trim(*column);
        Version number = only_holds(text, DIGITS ".") ? version_at(text) : (Version){0};
        if (after_prefix(text, "GPU-"))
            gpu.uuid = text;
        else if (number.major >= 100)
            driver = text;
        else if (number.major && number.minor >= 0 && number.minor < 10)
            gpu.arch.number = number.major * 10 + number.minor;
        else if (*text != '[' && !only_holds(text, DIGITS))
            gpu.name = text;
    }
    if (driver || gpu.arch.number)
        PUSH(machine->gpus, gpu);
    machine->driver = driver ? driver : machine->driver;
}

/* From driver 610 on it is the version of the user mode driver. */
static Version stated_release(const char *banner)
{
    const char *stated = after_marker(banner, "CUDA UMD Version:");
    stated = stated ? stated : after_marker(banner, "CUDA Version:");
    return version_at(stated ? stated + strspn(stated, " ") : NULL);
}

/* None past the table: too low a guess would raise false alarms. */
static Version release_of_driver(int driver)
{
    Version release = {0};
    EACH (row, ROWS(drivers))
        release = driver >= row->driver ? row->cuda : release;
    return driver > drivers[LENGTH(drivers) - 1].driver ? (Version){0} : release;
}

Machine machine_parse(const char *rows, const char *banner)
{
    Machine machine = {0};
    EACH (line, split(rows, "\n"))
        read_row(&machine, *line);
    machine.newest_cuda = stated_release(banner);
    if (!machine.newest_cuda.major)
        machine.newest_cuda = release_of_driver(version_at(machine.driver).major);
    return machine;
}

Gpus gpus_visible(Gpus all, const char *list)
{
    /* A MIG slice does not name its GPU. */
    if (!list || after_prefix(list, "MIG-"))
        return all;
    Gpus visible = {0};
    EACH (item, split(list, ", ")) {
        const char *rest = *item;
        int index = take_number(&rest);
        const Gpu *named = FIND(
            gpu, all, index >= 0 ? gpu - all.at == index : after_prefix(gpu->uuid, *item) != NULL);
        /* Like CUDA, stop at the first entry that names no GPU. */
        if (!named)
            break;
        PUSH(visible, *named);
    }
    return visible;
}

/* What can change the answer without a change to nvidia-smi: a boot, a container, a batch job. */
static const char *circumstances(const char *program)
{
    const char *boot = file_head("/proc/sys/kernel/random/boot_id", KIB).text;
    const char *job = variable("SLURM_JOB_ID"), *given = variable("NVIDIA_VISIBLE_DEVICES");
    return digest(STRINGS(file_stamp(program), boot ? boot : "", job ? job : "", given ? given : "",
                          file_stamp("/dev/nvidiactl"), file_stamp("/dev")));
}

static bool is_final(const Outcome *outcome)
{
    int status = WIFEXITED(outcome->status) ? WEXITSTATUS(outcome->status) : 0;
    return outcome->succeeded || status == NO_DEVICE || status == NO_DRIVER || status == NO_LIBRARY;
}

static Outcome ask_rows(const char *program, const char *more_columns)
{
    const char *query = CONCAT("--query-gpu=uuid,name,driver_version", more_columns);
    return child_probe(STRINGS(program, query, "--format=csv,noheader"), (Strings){0});
}

/* The rows, and then what the banner says. */
static Outcome ask_driver(const char *program)
{
    Outcome rows = ask_rows(program, ",compute_cap");
    if (!is_final(&rows) && !outcome_was_cut_short(&rows)) {
        rows = ask_rows(program, "");
        /* Then the first failure was chance, and not the column. */
        if (rows.succeeded &&
            version_at(machine_parse(rows.text, "").driver).major >= FIRST_DRIVER_WITH_ARCH)
            rows = ask_rows(program, ",compute_cap");
    }
    if (rows.succeeded) {
        Version stated = stated_release(child_probe(STRINGS(program), (Strings){0}).text);
        rows.text = CONCAT(rows.text, "\nCUDA Version: ", version_text(stated));
    }
    return rows;
}

static Outcome ask_cuda(const char *program)
{
    return child_probe(STRINGS(program), (Strings){0});
}

/*
 * A failure is tried again by the next call. A second one, or a busy driver's silence, holds for a
 * while: not for each file anew, nor for the whole boot.
 */
static const char *cached(const char *program, const char *stamp, bool afresh,
                          Outcome (*ask)(const char *))
{
    /* Hosts that share a home directory mostly get a record each, and the records stay few. */
    const char *name = CONCAT("driver-", slice(stamp, 2)), *failure = CONCAT(name, "-failed");
    const char *now = format("%lld", (long long)(time(NULL) / SECONDS_BETWEEN_TRIES));
    const char *answer = afresh ? NULL : cache_load(name, stamp);
    const char *failed = afresh ? NULL : cache_load(failure, stamp);
    if (!answer && !same(failed, now)) {
        Outcome outcome = ask(program);
        if (is_final(&outcome))
            cache_store(name, stamp, answer = outcome.succeeded ? outcome.text : "");
        else
            cache_store(failure, stamp,
                        same(failed, "once") || outcome_was_cut_short(&outcome) ? now : "once");
    }
    if (!answer)
        note(NOTICE, "%s gave no answer; it is asked again within %d minutes", program,
             SECONDS_BETWEEN_TRIES / 60);
    return answer ? answer : "";
}

static Machine detect(const char *root, bool afresh)
{
    Strings folders = path_folders();
    PUSH(folders, "/usr/lib/wsl/lib");
    const char *program = find_program_in(folders, "nvidia-smi");
    if (!program)
        return (Machine){0};
    const char *stamp = circumstances(program), *list = getenv("CUDA_VISIBLE_DEVICES");
    const char *answer = cached(program, stamp, afresh, ask_driver);
    Machine machine = machine_parse(answer, answer);
    /* CUDA numbers unlike GPUs by speed and nvidia-smi by bus, so only CUDA knows which is 0. */
    Archs seen = {0};
    if (root && list && !same(variable("CUDA_DEVICE_ORDER"), "PCI_BUS_ID") &&
        machine_archs(&machine).count > 1) {
        program = path_join(root, "bin/__nvcc_device_query");
        archs_parse(trim(cached(program, digest(STRINGS(stamp, list, program)), afresh, ask_cuda)),
                    &seen);
    }
    Gpus by_cuda = FILTER(gpu, machine.gpus, archs_have(seen, gpu->arch));
    machine.gpus = by_cuda.count ? by_cuda : gpus_visible(machine.gpus, list);
    return machine;
}

Machine machine_detect(const char *root)
{
    return detect(root, false);
}

Machine machine_detect_afresh(const char *root)
{
    return detect(root, true);
}

Archs machine_archs(const Machine *machine)
{
    Archs archs = {0};
    EACH (gpu, machine->gpus)
        if (gpu->arch.number && !archs_have(archs, gpu->arch))
            PUSH(archs, gpu->arch);
    return archs;
}

bool gpus_are_turned_off(void)
{
    const char *list = getenv("CUDA_VISIBLE_DEVICES");
    return list && (!*list || *list == '-');
}

bool machine_may_hide_gpu(void)
{
    return !gpus_are_turned_off() &&
           (path_exists("/dev/nvidiactl") || path_exists("/dev/nvhost-gpu"));
}
