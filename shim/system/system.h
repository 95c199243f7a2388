/* Processes, GPUs and their architectures, and memory. */
#pragma once

#include "shim/base/base.h"

/*
 * arch.c. GPU architectures: how they are spelled, which exist, and which CUDA releases build for
 * them.
 */
typedef struct {
    int number;  /* 86 for 8.6; 0 for none */
    char suffix; /* 'a', 'f' or 0 */
    bool ptx;    /* written with +PTX, in a list */
} Arch;

typedef VECTOR(Arch) Archs;

/* Exactly what follows sm_ or compute_, such as "90a". */
Arch arch_parse(const char *text);
const char *arch_name(const char *prefix, Arch arch);
/* "9.0a+PTX", as PyTorch writes it. */
const char *arch_dotted(Arch arch);
bool arch_same(Arch a, Arch b);
int arch_major(int number);

/* A list as people type it: "8.6 9.0+PTX", "sm_86,sm_90a". Returns the item at fault, or NULL. */
const char *archs_parse(const char *text, Archs *archs);
const char *archs_text(Archs archs, const char *separator);
bool archs_have(Archs archs, Arch arch);

typedef struct {
    int number;
    Version first, last; /* the CUDA releases that build for it; no `last` while all newer do */
    bool embedded;       /* its machine code runs on no other GPU */
    int other_name;
} GpuModel;

/* NULL when the shim knows no such GPU. */
const GpuModel *gpu_model(int number);
/* Whether the GPU is known and can have that suffix. */
bool arch_is_real(Arch arch);
bool arch_is_embedded(int number);
/* The targets of a release that cannot be asked. */
Archs archs_of_release(Version release);
/* The release nearest to `near` that builds for a real `arch`. */
Version release_for_arch(Arch arch, Version near);

/* gpu.c. This machine's GPUs and driver, asked of nvidia-smi once for each boot. */
typedef struct {
    const char *uuid, *name;
    Arch arch; /* none when the driver is too old to tell */
} Gpu;

typedef VECTOR(Gpu) Gpus;

typedef struct {
    Gpus gpus;
    const char *driver;  /* NULL when there is none */
    Version newest_cuda; /* the newest release whose PTX the driver reads */
} Machine;

/* The GPUs that CUDA_VISIBLE_DEVICES leaves. The toolkit in `root`, if any, settles their order. */
Machine machine_detect(const char *root);
/* Asks whatever is remembered, and remembers the new answer. */
Machine machine_detect_afresh(const char *root);
Archs machine_archs(const Machine *machine);
/* By CUDA_VISIBLE_DEVICES, which is also the usual way to ask for a build without CUDA. */
bool gpus_are_turned_off(void);
/* True when a GPU may be there though nvidia-smi shows none, as on a Jetson. */
bool machine_may_hide_gpu(void);

/* Reads the lines of `nvidia-smi --query-gpu`, and its banner. */
Machine machine_parse(const char *rows, const char *banner);
/* Applies a CUDA_VISIBLE_DEVICES value. */
Gpus gpus_visible(Gpus all, const char *list);

/* memory.c. The memory and processors that a build may use here. `root` is "/", except in tests. */
/* 8G, 8GB, 1.5 GiB or 512m, all in powers of 1024. 0 for anything else, and for a bare number. */
uint64_t size_parse(const char *text);
/* "7.5G" or "512M". */
const char *size_text(uint64_t bytes);

/*
 * The smaller of MemAvailable and the room in this process's cgroup and in each above it.
 * At least 1, and UINT64_MAX when nothing tells.
 */
uint64_t memory_available(const char *root);

/* Those that this process may run on, within its cgroup's quota. At least 1. */
int processors_usable(const char *root);

/* family.c. The processes that another has started, and all that they have. */
uint64_t family_memory(pid_t top);
/* Asks those below this one to end. */
void family_end(void);

/* process.c. The processes that led to this one, from /proc. Without /proc there are none. */
typedef struct {
    pid_t pid;
    const char *name;    /* as ps shows it, which for a script is the script's */
    const char *started; /* in clock ticks since the boot */
    pid_t parent;
    bool is_python, is_uv;
} Process;

typedef VECTOR(Process) Processes;

/* The parent first. */
Processes process_ancestors(void);
/* Every other process on this machine; `is_python` and `is_uv` are not set. */
Processes process_all(void);
/* Where to look for a .nvccrc: `first`, then the directory of each Python, pip or uv above. */
Strings process_start_folders(const char *first);

/* Each is NULL, or empty, when it cannot be read. */
const char *process_link(const Process *process, const char *name);
const char *process_variable(const Process *process, const char *name);
Strings process_arguments(const Process *process);
/* The first mapped file whose path ends in `suffix`. */
const char *process_mapped_file(const Process *process, const char *suffix);

bool process_is_shell(const Process *process);
/* make, ninja and their like. */
bool process_is_runner(const Process *process);

/* "HOST PID START", which names a process for good. */
const char *process_id(const Process *process);
const char *process_own_id(void);
/* The ancestor with that id, or NULL. */
const Process *process_above(const char *id);
/* That of a process on another host is unknown. */
typedef enum { LIFE_ENDED, LIFE_RUNNING, LIFE_UNKNOWN } Life;
Life process_life(const char *id);

/* In nanoseconds, by the clock that dates files. */
typedef long long Time;
#define SECOND 1000000000LL
#define TICK (SECOND / 100)

Time time_of(struct timespec time);
Time time_now(void);
/* Of its last change; 0 for a file that is gone. */
Time file_time(const char *path);
/* When it was last written, unpacked or back-dated, whatever its date says. */
Time file_arrival(const char *path);
/* Up to a TICK before it started, which is all that the kernel tells. */
Time process_start_time(const Process *process);
