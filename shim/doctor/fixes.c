/* The commands that doctor gives people to paste. */
#include "shim/doctor/checks.h"

/* What PyPI's PyTorch releases are built for, newest first. */
static const struct {
    const char *requirement;
    int cuda, oldest_gpu, newest_gpu;
} torches[] = {{"torch", 13, 75, INT_MAX},
#ifndef __aarch64__ /* for which the earlier ones have no CUDA */
               {"torch>=2.8,<2.11", 12, 75, 129},
               {"torch==2.7.*", 12, 50, 90},
               {"torch==2.0.*", 11, 37, 89}
#endif
};

static const char *fetch_for_torch(const Exam *exam, const char *options)
{
    return CONCAT("nvcc-shim run --fetch", options, python_option(exam), " -- true");
}

Problem *fix_by_download(const Exam *exam, Problem *problem, Version release)
{
    const Torch *torch = exam_cuda_torch(exam);
    if (*settings_value(&exam->context.settings, KEY_CUDA) == '/')
        return fix_by_pin(exam, problem, release);
    if (!torch || torch->cuda.major != release.major)
        return problem_fix(problem, "nvcc-shim fetch %s", version_text(release));
    problem_detail(problem, "or", "%s fetch %s, for the whole toolkit", own_command(),
                   version_text(release));
    return problem_fix(problem, "%s", fetch_for_torch(exam, ""));
}

Problem *fix_by_pin(const Exam *exam, Problem *problem, Version release)
{
    const char *name = version_text(release);
    const Setting *pin = exam->context.settings.chosen[KEY_CUDA];
    const char *fetch = exam_cuda_torch(exam) ? fetch_for_torch(exam, CONCAT(" --cuda ", name))
                                              : CONCAT("nvcc-shim fetch ", name);
    if (pin && !pin->file)
        return problem_fix(problem, "%s && export %s=%s", fetch, key_variable(pin->key), name);
    return problem_fix(problem, "%s && nvcc-shim pin %s", fetch, name);
}

/* The installed one may meet the requirement, and yet be built for another CUDA. */
static const char *reinstall(const Exam *exam, const char *requirement)
{
    const char *python = shell_word(exam->python ? exam->python : "python");
    bool has_pip = path_exists(path_join(torch_site(exam->context.torch), "pip"));
    if (!has_pip && find_program("uv"))
        return CONCAT("uv pip install --python ", python, " --upgrade --reinstall ",
                      shell_word(requirement));
    return CONCAT(python, " -m pip install --force-reinstall --upgrade ", shell_word(requirement));
}

static const char *torch_for(Archs gpus, int driver_cuda)
{
    EACH (torch, ROWS(torches))
        if ((!driver_cuda || torch->cuda <= driver_cuda) &&
            !FIND(gpu, gpus, gpu->number < torch->oldest_gpu || gpu->number > torch->newest_gpu))
            return torch->requirement;
    return NULL;
}

Problem *fix_by_other_torch(const Exam *exam, Problem *problem)
{
    Archs gpus = exam_gpus(exam);
    int driver_cuda = builds_for_this_machine(exam) ? exam->machine.newest_cuda.major : 0;
    const char *requirement = torch_for(gpus, driver_cuda);
    if (requirement)
        return problem_fix(problem, "%s", reinstall(exam, requirement));
    if (torch_for(gpus, 0))
        return problem_fix(
            problem,
            "install a newer NVIDIA driver, which takes root; no PyTorch on PyPI suits this one");
    const Gpu *newest = exam->machine.gpus.at;
    EACH (gpu, exam->machine.gpus)
        newest = gpu->arch.number > newest->arch.number ? gpu : newest;
    if (!torch_for((Archs){&(Arch){newest->arch.number}, 1}, 0))
        return problem_fix(problem, "build PyTorch from its source; none on PyPI serves this GPU");
    problem_detail(problem, "why", "no PyTorch on PyPI serves all of these GPUs");
    return problem_fix(problem, "export CUDA_VISIBLE_DEVICES=%s", shell_word(newest->uuid));
}
