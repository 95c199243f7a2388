/* Checks that builds get to the shim at all. */
#include "shim/base/path.h"
#include "shim/base/quote.h"
#include "shim/base/self.h"
#include "shim/context/cache.h"
#include "shim/context/environment.h"
#include "shim/cuda_root/door.h"
#include "shim/cuda_root/view.h"
#include "shim/doctor/doctor.h"
#include "shim/pytorch/python.h"

#define USE_ENV "eval \"$(nvcc-shim env)\""

static bool has_hook(const Exam *exam)
{
    Strings folders = exam->python ? python_package_folders(exam->python) : (Strings){0};
    EACH (folder, folders)
        if (path_exists(path_join(*folder, HOOK_FILE)) &&
            is_program(path_join(*folder, "nvcc_shim/bin/nvcc-shim")))
            return true;
    return false;
}

static bool is_shim(const char *program)
{
    return program && program_kind(program) == PROGRAM_SHIM;
}

/* Going round the shim is fatal only when it leads to a toolkit that PyTorch will not take. */
static void report_bypass(Exam *exam, const char *id, const char *path, const Problem *problem)
{
    const Torch *torch = exam->context.torch;
    const char *nvcc = path ? discover_nvcc_at(path) : NULL;
    bool is_fatal = torch && torch->cuda.major &&
                    (!nvcc || toolkit_inspect(nvcc)->version.major != torch->cuda.major);
    (is_fatal ? found_error : found_warning)(exam, id, problem);
}

static const char *first_nvcc_past_caches(void)
{
    Strings folders = path_folders();
    EACH (folder, folders) {
        const char *program = find_program(path_join(*folder, "nvcc"));
        if (program && !is_compiler_cache(program))
            return program;
    }
    return NULL;
}

static void check_path(Exam *exam, const char *first)
{
    if (is_shim(first))
        return;
    const char *door = own_door(), *conda = variable("CONDA_PREFIX");
    bool is_from_conda = first && conda && path_within(first, conda);
    Problem *problem =
        problem_new("the shim is not first on PATH: nvcc is %s", first ? first : "not found");
    if (is_from_conda)
        problem_detail(problem, "why", "conda activate puts its own nvcc ahead each time");
    if (door && !is_from_conda)
        problem_fix(problem, "export PATH=%s:\"$PATH\"", shell_word(path_join(door, "bin")));
    else
        problem_fix(problem, exam->context.torch || is_from_conda ? "nvcc-shim enable" : USE_ENV);
    report_bypass(exam, "not-first-on-path", first, problem);
}

static void check_variables(Exam *exam)
{
    Strings names = split(ROOT_VARIABLES " CUDACXX " OTHER_NVCC_VARIABLES, " ");
    EACH (name, names) {
        const char *value = variable(*name);
        if (!value)
            continue;
        const char *program =
            matches_any(*name, ROOT_VARIABLES) ? path_join(value, "bin/nvcc") : value;
        Strings words = is_program(program) ? (Strings){0} : split(value, " ");
        EACH (word, words)
            program = same(path_name(*word), "nvcc") ? find_program(*word) : program;
        const char *behind_view = is_shim(program) ? view_nvcc(path_prefix(program)) : NULL;
        if (is_shim(program) &&
            (!behind_view || !exam->toolkit || same(behind_view, exam->toolkit->nvcc)))
            continue;
        Problem *problem = problem_new("%s=%s takes builds past the %s", *name, value,
                                       behind_view ? "selected toolkit" : "shim");
        report_bypass(exam, "bypassing-variable", program,
                      problem_fix(problem_detail(problem, "or", "unset %s", *name), USE_ENV));
    }
}

static const char *cache_in_front(const Exam *exam, bool hooked)
{
    const char *first = find_program("nvcc"), *launcher = variable("CMAKE_CUDA_COMPILER_LAUNCHER");
    if (first && is_compiler_cache(first))
        return CONCAT(first, " is first on PATH");
    if (after_marker(launcher, "ccache"))
        return CONCAT("CMAKE_CUDA_COMPILER_LAUNCHER is ", launcher);
    if (hooked)
        return NULL;
    if (after_marker(variable("PYTORCH_NVCC"), "ccache"))
        return "PYTORCH_NVCC names it";
    const Torch *torch = exam->context.torch;
    if (torch && torch_wraps_compilers(torch) &&
        (find_program("ccache") || find_program("sccache")))
        return "this PyTorch uses one whenever it is on PATH";
    return NULL;
}

void check_reach(Exam *exam)
{
    bool hooked = has_hook(exam);
    const char *first = first_nvcc_past_caches();
    if (hooked)
        exam->reach = "the import hook";
    else if (is_shim(first) && view_nvcc(path_prefix(first)))
        exam->reach = "nvcc-shim env or run";
    else if (is_shim(first))
        exam->reach =
            "PATH alone; JIT builds, and builds with no .cu file, need nvcc-shim enable or run";
    else
        exam->reach = "none";
    if (!hooked) {
        check_path(exam, first);
        check_variables(exam);
    }
    const char *where = cache_check_is_set() ? NULL : cache_in_front(exam, hooked);
    if (where) {
        Problem *problem =
            problem_new("a compiler cache runs in front of the shim, and returns stale objects "
                        "once a setting or the toolkit changes");
        found_warning(exam, "cache-in-front",
                      problem_fix(problem_detail(problem, "why", "%s", where), USE_ENV));
    }
}
