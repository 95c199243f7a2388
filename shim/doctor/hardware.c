/* Checks that what is built can run on this machine's GPUs and driver. */
#include "shim/base/quote.h"
#include "shim/doctor/doctor.h"
#include "shim/pytorch/arch_list.h"
#include "shim/rewrite/targets.h"

/* The newest PyTorch on PyPI that is built for each CUDA release or an older one. */
static const struct {
    Version cuda;
    const char *requirement;
} torch_for_cuda[] = {{{11, 0}, "torch==2.0.*"}, {{12, 0}, "torch==2.7.*"}, {{13, 0}, "torch"}};

static const char *install_torch_for(const Exam *exam, Version cuda)
{
    const char *requirement = torch_for_cuda[0].requirement;
    for (size_t i = 0; i < LENGTH(torch_for_cuda); i++)
        if (version_compare(cuda, torch_for_cuda[i].cuda) >= 0)
            requirement = torch_for_cuda[i].requirement;
    return CONCAT(shell_word(exam->python ? exam->python : "python"), " -m pip install --upgrade ",
                  shell_word(requirement));
}

static bool has_cuda_torch(const Exam *exam)
{
    return exam->context.torch && exam->context.torch->cuda.major;
}

/* With PyTorch installed, the toolkit can change its major only if PyTorch does. */
static const char *move_to(const Exam *exam, Version cuda)
{
    if (has_cuda_torch(exam) && exam->context.torch->cuda.major != cuda.major)
        return install_torch_for(exam, cuda);
    return format("nvcc-shim fetch %s && nvcc-shim pin %s", version_text(cuda), version_text(cuda));
}

static void check_driver(Exam *exam)
{
    const Machine *machine = &exam->machine;
    Version needed = has_cuda_torch(exam) ? exam->context.torch->cuda
                     : exam->toolkit      ? exam->toolkit->version
                                          : (Version){0};
    if (!machine->newest_cuda.major || machine->newest_cuda.major >= needed.major)
        return;
    Problem *problem = problem_new(
        "the driver is too old for CUDA %s: driver %s runs CUDA %s at most", version_text(needed),
        machine->driver ? machine->driver : "?", version_text(machine->newest_cuda));
    found_error(exam, "driver-too-old",
                problem_fix(problem_detail(problem, "or", "install a newer NVIDIA driver"), "%s",
                            move_to(exam, machine->newest_cuda)));
}

static Codes codes_of(Archs archs)
{
    Codes codes = {0};
    EACH (arch, archs) {
        PUSH(codes, {CODE_MACHINE, *arch, *arch});
        if (arch->ptx)
            PUSH(codes, {CODE_PTX, *arch, *arch});
    }
    return codes;
}

static void check_torch_serves(Exam *exam, Arch gpu)
{
    const Torch *torch = exam->context.torch;
    Command command;
    Groups groups = {0};
    if (command_parse(&command, (CommandInput){torch_own_flags(torch)}) || command.opaque ||
        !targets_read(&command, (Archs){0}, &groups) || groups_are_empty(groups) ||
        codes_serve(groups_codes(groups), gpu.number))
        return;
    bool is_too_old = gpu.number < groups_codes(groups).at->arch.number;
    Problem *problem =
        problem_new("PyTorch %s holds no code for the %s GPU", torch->version, arch_dotted(gpu));
    /* A release's PyTorch drops old GPUs before its toolkit does. */
    Version cuda = is_too_old ? (Version){gpu.number < 50 ? 11 : 12, 0} : (Version){13, 0};
    found_error(exam, "gpu-unserved-by-torch",
                problem_fix(problem, "%s", install_torch_for(exam, cuda)));
}

static void check_toolkit_serves(Exam *exam, Arch gpu)
{
    const Toolkit *toolkit = exam->toolkit;
    if (!toolkit->targets.at || !arch_is_real(gpu) ||
        codes_serve(codes_of(toolkit->targets), gpu.number))
        return;
    bool is_too_old = gpu.number < toolkit->targets.at->number;
    Problem *problem =
        problem_new("CUDA %s %s the %s GPU", version_text(toolkit->version),
                    is_too_old ? "cannot build for" : "can give only PTX to", arch_dotted(gpu));
    problem_fix(problem, "%s", move_to(exam, release_for_arch(gpu, toolkit->version)));
    (is_too_old ? found_error : found_warning)(exam, "gpu-unserved-by-toolkit", problem);
}

static void check_list_serves(Exam *exam, const char *list, Arch gpu)
{
    Archs archs = {0};
    if (archs_parse(list, &archs) || !archs.count)
        return;
    Codes codes = codes_of(archs);
    if (codes_best_for(codes, CODE_MACHINE, gpu.number))
        return;
    PUSH(archs, gpu);
    const char *fix = CONCAT("export " ARCH_LIST_VARIABLE "=", shell_word(archs_text(archs, ";")));
    Version reads = exam->machine.newest_cuda;
    if (!codes_serve(codes, gpu.number))
        found_error(
            exam, "arch-list",
            problem_fix(problem_new(ARCH_LIST_VARIABLE " has nothing that the %s GPU can run",
                                    arch_dotted(gpu)),
                        "%s", fix));
    else if (exam->toolkit && reads.major && version_compare(reads, exam->toolkit->version) < 0)
        found_error(exam, "ptx-too-new",
                    problem_fix(problem_new("the %s GPU would get only PTX from CUDA %s, which is "
                                            "newer than the driver (CUDA %s)",
                                            arch_dotted(gpu), version_text(exam->toolkit->version),
                                            version_text(reads)),
                                "%s", fix));
}

static const char *checked_arch_list(Exam *exam)
{
    const char *typed = variable(ARCH_LIST_VARIABLE), *list = NULL;
    Problem *problem = typed ? arch_list_repair(typed, exam->context.torch, &list) : NULL;
    if (!problem && !same(typed, list))
        problem = problem_fix(
            problem_new("PyTorch cannot read " ARCH_LIST_VARIABLE "=%s: it takes compute "
                        "capabilities with semicolons between them, and no quotes",
                        typed),
            "export " ARCH_LIST_VARIABLE "=%s", shell_word(list));
    if (problem)
        found_error(exam, "arch-list", problem);
    return list;
}

void check_gpus(Exam *exam)
{
    const char *list = checked_arch_list(exam);
    /* Another list of GPUs says that the result is for other machines. */
    if (!settings_are(&exam->context.settings, KEY_GPUS, "auto"))
        return;
    check_driver(exam);
    Archs gpus = machine_archs(&exam->machine);
    EACH (gpu, gpus) {
        if (has_cuda_torch(exam))
            check_torch_serves(exam, *gpu);
        if (exam->toolkit)
            check_toolkit_serves(exam, *gpu);
        check_list_serves(exam, list, *gpu);
    }
}
