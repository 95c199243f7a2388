/* Checks that what is built can run on this machine's GPUs and driver. */
#include "shim/doctor/checks.h"

Archs asked_targets(const Exam *exam)
{
    const Torch *torch = exam_cuda_torch(exam);
    Archs archs = torch ? arch_list_asked(torch) : (Archs){0};
    if (archs.count)
        return archs;
    archs = machine_archs(&exam->machine);
    EACH (arch, archs)
        arch->ptx = true;
    return archs;
}

Archs tried_targets(const Exam *exam)
{
    Archs asked = asked_targets(exam), gpus = machine_archs(&exam->machine), tried = {0};
    Codes codes = codes_of(asked);
    EACH (gpu, gpus) {
        const Code *best = codes_best_for(codes, CODE_MACHINE, gpu->number);
        best = best ? best : codes_best_for(codes, CODE_PTX, gpu->number);
        if (!best)
            return asked;
        if (!archs_have(tried, best->arch))
            PUSH(tried, best->arch);
    }
    if (!tried.count && asked.count)
        PUSH(tried, asked.at[asked.count - 1]);
    /* A setting may drop the very one that was picked. */
    const Settings *settings = &exam->context.settings;
    return settings->chosen[KEY_MIN_ARCH] || settings->chosen[KEY_ARCH] ? asked : tried;
}

Strings target_flags(Archs archs)
{
    Strings flags = {0};
    EACH (code, codes_of(archs))
        PUSH(flags, CONCAT("-gencode=arch=", arch_name("compute_", code->from),
                           ",code=", code_name(*code)));
    return flags;
}

/* With PyTorch installed, the toolkit can change its major only if PyTorch does. */
static Problem *fix_by_moving(const Exam *exam, Problem *problem, Version cuda)
{
    const Torch *torch = exam_cuda_torch(exam);
    return torch && torch->cuda.major != cuda.major ? fix_by_other_torch(exam, problem)
                                                    : fix_by_pin(exam, problem, cuda);
}

static bool check_driver(Exam *exam)
{
    const Machine *machine = &exam->machine;
    const Torch *torch = exam_cuda_torch(exam);
    Version needed = torch ? torch->cuda : exam->toolkit ? exam->toolkit->version : (Version){0};
    if (!machine->newest_cuda.major || machine->newest_cuda.major >= needed.major)
        return true;
    Problem *problem = problem_new(
        "driver-too-old", "the driver is too old for CUDA %s: driver %s runs CUDA %s at most",
        version_text(needed), machine->driver ? machine->driver : "?",
        version_text(machine->newest_cuda));
    problem_detail(problem, "or", "install a newer NVIDIA driver");
    found_error(exam, fix_by_moving(exam, problem, machine->newest_cuda));
    return false;
}

static bool check_torch_serves(Exam *exam, Arch gpu)
{
    const Torch *torch = exam_cuda_torch(exam);
    Command command;
    Groups groups = {0};
    if (!torch || command_parse(&command, (CommandInput){torch_own_flags(torch)}) ||
        command.opaque || !targets_read(&command, (Archs){0}, &groups) ||
        groups_are_empty(groups) || codes_serve(groups_codes(groups), gpu.number))
        return true;
    Problem *problem =
        problem_new("gpu-unserved-by-torch", "PyTorch %s holds no code for the %s GPU",
                    torch->version, arch_dotted(gpu));
    found_error(exam, fix_by_other_torch(exam, problem));
    return false;
}

static void check_toolkit_serves(Exam *exam, Arch gpu)
{
    const Toolkit *toolkit = exam->toolkit;
    Codes codes = codes_of(toolkit->targets);
    if (!codes.at || !arch_is_real(gpu) || codes_serve(codes, gpu.number))
        return;
    bool is_too_old = gpu.number < toolkit->targets.at->number;
    Problem *problem = problem_new(
        "gpu-unserved-by-toolkit", "CUDA %s %s the %s GPU", version_text(toolkit->version),
        is_too_old ? "cannot build for" : "can give only PTX to", arch_dotted(gpu));
    fix_by_moving(exam, problem, release_for_arch(gpu, toolkit->version));
    (is_too_old ? found_error : found_warning)(exam, problem);
}

/* Another PyTorch or driver changes the toolkit too, so the toolkit is judged only after them. */
void check_gpus(Exam *exam)
{
    if (!builds_for_this_machine(exam))
        return;
    bool suits = check_driver(exam);
    Archs gpus = machine_archs(&exam->machine);
    EACH (gpu, gpus)
        suits &= check_torch_serves(exam, *gpu);
    EACH (gpu, gpus)
        if (suits && exam->toolkit)
            check_toolkit_serves(exam, *gpu);
}

static Problem *fix_by_adding(const Exam *exam, Problem *problem, Arch gpu)
{
    const Settings *settings = &exam->context.settings;
    const Torch *torch = exam_cuda_torch(exam);
    Archs archs = torch ? arch_list_asked(torch) : (Archs){0};
    if (settings->chosen[KEY_ARCH] || !archs.count || !torch_knows(torch, gpu))
        return problem_fix(problem, "export %s=native", key_variable(&keys[KEY_ARCH]));
    PUSH(archs, gpu);
    return problem_fix(problem, "export " ARCH_LIST_VARIABLE "=%s",
                       shell_word(archs_text(archs, ";")));
}

void check_codes(Exam *exam, Codes codes)
{
    Version reads = exam->machine.newest_cuda, used = exam->toolkit->version;
    Strings names = {0};
    EACH (code, codes)
        PUSH(names, code_name(*code));
    EACH (gpu, exam_gpus(exam)) {
        Problem *problem = NULL;
        if (!codes_serve(codes, gpu->number))
            problem = problem_new("arch-list", "a build would hold nothing that the %s GPU can run",
                                  arch_dotted(*gpu));
        else if (!codes_best_for(codes, CODE_MACHINE, gpu->number) && reads.major &&
                 version_compare(reads, used) < 0)
            problem = problem_new("ptx-too-new",
                                  "the %s GPU would get only PTX from CUDA %s, which is newer "
                                  "than the driver (CUDA %s)",
                                  arch_dotted(*gpu), version_text(used), version_text(reads));
        if (problem)
            found_error(
                exam, fix_by_adding(
                          exam, problem_detail(problem, "targets", "%s", join(names, " ")), *gpu));
    }
}
