#include "shim/system/gpu.h"

#include "shim/base/child.h"
#include "shim/base/file.h"
#include "shim/base/path.h"
#include "shim/base/state.h"

#include <stdlib.h>
#include <time.h>

enum { SECONDS_BETWEEN_TRIES = 600 };

/* For when the banner does not say. */
static const struct {
    int driver;
    Version cuda;
} drivers[] = {{410, {10, 0}}, {418, {10, 1}}, {440, {10, 2}}, {450, {11, 0}}, {455, {11, 1}},
               {460, {11, 2}}, {465, {11, 3}}, {470, {11, 4}}, {495, {11, 5}}, {510, {11, 6}},
               {515, {11, 7}}, {520, {11, 8}}, {525, {12, 0}}, {530, {12, 1}}, {535, {12, 2}},
               {545, {12, 3}}, {550, {12, 4}}, {555, {12, 5}}, {560, {12, 6}}, {570, {12, 8}},
               {575, {12, 9}}, {580, {13, 0}}};

/* Columns are told apart by their shape: drivers before 510 have no compute_cap. */
static void read_row(Machine *machine, const char *row)
{
    Gpu gpu = {"", "GPU"};
    const char *driver = NULL;
    Strings columns = split(row, ",");
    EACH (column, columns) {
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

Machine machine_parse(const char *rows, const char *banner)
{
    Machine machine = {0};
    Strings lines = split(rows, "\n");
    EACH (line, lines)
        read_row(&machine, *line);
    for (size_t i = 0; i < LENGTH(drivers); i++)
        if (version_at(machine.driver).major >= drivers[i].driver)
            machine.newest_cuda = drivers[i].cuda;
    Version stated = version_at(after_marker(banner, "CUDA Version: "));
    if (stated.major)
        machine.newest_cuda = stated;
    return machine;
}

Gpus gpus_visible(Gpus all, const char *list)
{
    /* A MIG slice does not name its GPU. */
    if (!list || after_prefix(list, "MIG-"))
        return all;
    Gpus visible = {0};
    Strings items = split(list, ", ");
    EACH (item, items) {
        const char *rest = *item;
        int index = take_number(&rest);
        const Gpu *named = NULL;
        EACH (gpu, all)
            if (index >= 0 ? gpu - all.at == index : after_prefix(gpu->uuid, *item) != NULL)
                named = gpu;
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

/* The rows and the banner's version; nothing when the question was cut short. */
static Strings ask_driver(const char *program)
{
    const char *csv = "--format=csv,noheader";
    Outcome rows = child_probe(
        STRINGS(program, "--query-gpu=uuid,name,driver_version,compute_cap", csv), (Strings){0});
    if (!rows.succeeded && !outcome_was_cut_short(&rows))
        rows = child_probe(STRINGS(program, "--query-gpu=uuid,name,driver_version", csv),
                           (Strings){0});
    if (!rows.succeeded)
        return outcome_was_cut_short(&rows) ? (Strings){0} : STRINGS("", "");
    const char *stated = strstr(child_probe(STRINGS(program), (Strings){0}).text, "CUDA Version: ");
    return STRINGS(rows.text, stated ? slice(stated, strcspn(stated, "|\n")) : "");
}

static Strings ask_cuda(const char *program)
{
    Outcome answer = child_probe(STRINGS(program), (Strings){0});
    return outcome_was_cut_short(&answer) ? (Strings){0}
                                          : STRINGS(answer.succeeded ? answer.text : "", "");
}

static Strings cached(const char *program, const char *key, Strings (*ask)(const char *))
{
    /* Hosts that share a home folder mostly get a record each, and the records stay few. */
    const char *name = CONCAT("gpus-", slice(key, 2));
    Strings fields = cache_load(name);
    if (fields.count == 3 && same(fields.at[2], key))
        return fields;
    /* A busy driver's silence holds for a while: not for each file anew, nor for the whole boot. */
    const char *for_now = CONCAT(key, "-", decimal((unsigned)(time(NULL) / SECONDS_BETWEEN_TRIES)));
    if (fields.count != 3 || !same(fields.at[2], for_now)) {
        fields = ask(program);
        if (fields.count)
            PUSH(fields, key);
        else
            fields = STRINGS("", "", for_now);
        cache_store(name, fields);
    }
    if (same(fields.at[2], for_now))
        note(NOTICE, "%s gave no answer; it is asked again within %d minutes", program,
             SECONDS_BETWEEN_TRIES / 60);
    return fields;
}

/* CUDA numbers unlike GPUs fastest first and nvidia-smi by bus, so only CUDA can say which is 0. */
static Gpus as_cuda_sees(Gpus all, const char *root, const char *list, const char *key)
{
    Gpus visible = {0};
    bool unlike = false;
    EACH (gpu, all)
        unlike |= gpu->arch.number != all.at->arch.number;
    if (!unlike || !root || !list || same(variable("CUDA_DEVICE_ORDER"), "PCI_BUS_ID"))
        return visible;
    const char *program = path_join(root, "bin/__nvcc_device_query");
    Archs archs = {0};
    archs_parse(trim(cached(program, digest(STRINGS(key, list, program)), ask_cuda).at[0]), &archs);
    EACH (gpu, all)
        if (archs_have(archs, gpu->arch))
            PUSH(visible, *gpu);
    return visible;
}

Machine machine_detect(const char *root)
{
    Strings folders = path_folders();
    PUSH(folders, "/usr/lib/wsl/lib");
    const char *program = find_program_in(folders, "nvidia-smi");
    if (!program)
        return (Machine){0};
    const char *key = circumstances(program), *list = getenv("CUDA_VISIBLE_DEVICES");
    Strings answer = cached(program, key, ask_driver);
    Machine machine = machine_parse(answer.at[0], answer.at[1]);
    Gpus by_cuda = as_cuda_sees(machine.gpus, root, list, key);
    machine.gpus = by_cuda.count ? by_cuda : gpus_visible(machine.gpus, list);
    return machine;
}

Archs machine_archs(const Machine *machine)
{
    Archs archs = {0};
    EACH (gpu, machine->gpus)
        if (gpu->arch.number && !archs_have(archs, gpu->arch))
            PUSH(archs, gpu->arch);
    return archs;
}

bool machine_may_hide_gpu(void)
{
    const char *list = getenv("CUDA_VISIBLE_DEVICES");
    if (list && (!*list || *list == '-'))
        return false;
    return path_exists("/dev/nvidiactl") || path_exists("/dev/nvhost-gpu");
}
