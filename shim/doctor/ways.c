/* Whether a build works without `run`: by the hook, or by PATH alone. */
#include "shim/doctor/checks.h"

enum { HOOK_SECONDS = 60 };

/* Shows the hook an import without paying for PyTorch's own. */
static const char import_seen[] =
    "import importlib.util, os, sys, types\n"
    "torch = sys.modules['torch'] = types.ModuleType('torch')\n"
    "torch.__path__ = [sys.argv[1]]\n"
    "for finder in list(sys.meta_path):\n"
    "    if hasattr(finder, 'find_spec'): finder.find_spec('torch.utils.cpp_extension', [], None)\n"
    "sys.exit('CUDA_HOME' not in os.environ and 'nvcc_shim.builder' not in sys.modules)\n";

void check_hook(Exam *exam, const char *scratch)
{
    if (exam->obstacles[WAY_HOOK])
        return;
    Child child = {.words = STRINGS(exam->python, "-c", import_seen, exam->context.torch->folder),
                   .changes = STRINGS("CUDA_HOME", CONCAT(key_variable(&keys[KEY_CUDA]), "=",
                                                          exam->toolkit->nvcc)),
                   .folder = scratch,
                   .seconds = HOOK_SECONDS};
    Outcome outcome = child_ask(child);
    if (outcome.succeeded || context_is_disabled(&exam->context))
        return;
    exam->obstacles[WAY_HOOK] = "it does not start";
    Problem *problem = problem_new(
        "hook", "the import hook is installed for %s, but does not start", exam->python);
    if (*outcome.text)
        problem_detail(problem, "output", "%.*s", (int)strcspn(outcome.text, "\n"), outcome.text);
    found_warning(exam,
                  problem_fix(problem, "nvcc-shim enable --python %s", shell_word(exam->python)));
}

static bool is_shim(const char *program)
{
    return program && program_kind(program) == PROGRAM_SHIM;
}

static bool is_stray_link(const char *program)
{
    return is_shim(program) && !is_door(path_prefix(program)) && !view_nvcc(path_prefix(program));
}

static void warn_of_bypass(Exam *exam, Problem *problem, bool hook_helps)
{
    const char *fix = hook_helps ? "nvcc-shim enable%s" : "eval \"$(nvcc-shim env%s)\"";
    found_warning(exam, problem_fix(problem, fix, python_option(exam)));
}

static void check_path(Exam *exam, const char *first)
{
    const char *conda = variable("CONDA_PREFIX"), *door = own_door();
    Problem *problem =
        is_stray_link(first)
            ? problem_new("stray-nvcc",
                          "%s is the shim, but builds take %s for the CUDA root, and g++ finds no "
                          "toolkit there",
                          first, path_prefix(first))
            : problem_new("not-first-on-path", "the shim is not first on PATH: nvcc is %s",
                          first ? first : "not found");
    bool is_from_conda = first && conda && path_within(first, conda);
    if (is_from_conda && !is_shim(first))
        problem_detail(problem, "why", "conda activate puts its own nvcc ahead each time");
    if (door && !is_from_conda)
        found_warning(exam, problem_fix(problem, "export PATH=%s:\"$PATH\"",
                                        shell_word(path_join(door, "bin"))));
    else
        warn_of_bypass(exam, problem, exam_cuda_torch(exam));
}

static void check_variable(Exam *exam, const char *name)
{
    const char *program = environment_toolkit_in(name, variable(name));
    if (program)
        program = matches_any(name, ROOT_VARIABLES) ? path_join(program, "bin/nvcc")
                                                    : find_program(program);
    const char *behind_view = is_shim(program) ? view_nvcc(path_prefix(program)) : NULL;
    if (is_shim(program) &&
        (!behind_view || !exam->toolkit || same(behind_view, exam->toolkit->nvcc)))
        return;
    Problem *problem =
        problem_new("bypassing-variable", "without run, %s=%s takes builds past the %s", name,
                    variable(name), behind_view ? "selected toolkit" : "shim");
    warn_of_bypass(exam, problem_detail(problem, "or", "unset %s", name), false);
}

/* As PyTorch finds it. It resolves no link. */
static const char *root_for_torch(void)
{
    const char *nvcc = find_program("nvcc");
    return variable("CUDA_HOME")   ? variable("CUDA_HOME")
           : variable("CUDA_PATH") ? variable("CUDA_PATH")
           : nvcc                  ? path_prefix(nvcc)
                                   : "/usr/local/cuda";
}

/* For a toolkit that a build uses as it is, with no repair. */
static const char *unaided_obstacle(const Exam *exam, const Toolkit *toolkit)
{
    const Torch *torch = exam_cuda_torch(exam);
    const char *name = variable(torch && variable("CC") ? "CC" : "NVCC_CCBIN");
    const Compiler *compiler = name ? compiler_named(name) : compiler_default(toolkit, false);
    Problem *problem =
        compiler_objection(compiler, (Needs){toolkit, torch ? torch_standard(torch) : 0});
    if (problem)
        return problem->what;
    const char *missing = torch ? layout_missing_part(toolkit) : NULL;
    return missing ? format("CUDA %s lacks %s", toolkit_title(toolkit), missing) : NULL;
}

/* `*toolkit` starts as the selected one, and becomes the one that this nvcc runs. */
static const char *nvcc_obstacle(const Exam *exam, const char *program, const Toolkit **toolkit)
{
    const Torch *torch = exam_cuda_torch(exam);
    const char *nvcc =
        is_shim(program) ? view_nvcc(path_prefix(program)) : discover_nvcc_at(program);
    if (is_shim(program) && !nvcc)
        return NULL;
    if (!nvcc)
        return CONCAT("there is no ", program);
    *toolkit = toolkit_open(nvcc);
    if ((*toolkit)->defect)
        return CONCAT(program, " cannot compile: ", (*toolkit)->defect);
    if (torch && (*toolkit)->version.major != torch->cuda.major)
        return CONCAT("PyTorch would take CUDA ", toolkit_title(*toolkit));
    return is_shim(program) ? NULL : unaided_obstacle(exam, *toolkit);
}

static const char *list_obstacle(const Exam *exam, const Torch *torch)
{
    const char *typed = variable(ARCH_LIST_VARIABLE), *repaired = NULL;
    if (typed && (arch_list_repair(typed, torch, &repaired) || !same(typed, repaired)))
        return "PyTorch cannot read " ARCH_LIST_VARIABLE;
    bool has_targets = typed || exam->machine.gpus.count || machine_may_hide_gpu();
    return has_targets ? NULL : "with no GPU, PyTorch needs " ARCH_LIST_VARIABLE;
}

static bool links_runtime(const char *root)
{
    Strings folders = split(variable("LIBRARY_PATH"), ":");
    strings_extend(&folders, STRINGS(path_join(root, "lib64"), path_join(root, "lib")));
    return FIND(folder, folders, path_exists(path_join(*folder, "libcudart.so")));
}

static const char *path_obstacle(const Exam *exam, const char *first)
{
    const Torch *torch = exam_cuda_torch(exam);
    const Toolkit *toolkit = exam->toolkit;
    if (!torch)
        return first ? nvcc_obstacle(exam, first, &toolkit) : "no nvcc is on PATH";
    const char *root = root_for_torch(), *other = variable("PYTORCH_NVCC");
    const char *obstacle = nvcc_obstacle(exam, path_join(root, "bin/nvcc"), &toolkit);
    if (obstacle)
        return obstacle;
    if (is_door(root) ? access(root, W_OK) != 0 && door_check(root, toolkit)
                      : is_stray_link(path_join(root, "bin/nvcc")) ||
                            !path_exists(path_join(root, "include/" RUNTIME_HEADER)))
        return format("g++ would not find the headers of CUDA %s in %s",
                      version_text(toolkit->version), root);
    if (!is_door(root) && !toolkit->layout->in_system_folders && !links_runtime(root))
        return format("the linker would not find libcudart.so in %s", root);
    Problem *objection = torch_objection(exam, toolkit, exam->own_cxx.at[0]);
    if (objection)
        return objection->what;
    other = other ? environment_toolkit_in("PYTORCH_NVCC", other) : NULL;
    if (other && find_program(other) &&
        (obstacle = nvcc_obstacle(exam, find_program(other), &toolkit)))
        return obstacle;
    return list_obstacle(exam, torch);
}

void check_path_alone(Exam *exam)
{
    bool is_hooked = exam->python && FIND(folder, python_package_folders(exam->python),
                                          path_exists(path_join(*folder, HOOK_FILE)));
    const char *first = find_past_caches("nvcc");
    exam->route =
        is_hooked         ? "the import hook"
        : !is_shim(first) ? "none"
        : view_nvcc(path_prefix(first))
            ? "nvcc-shim env or run"
            : "PATH alone; JIT builds, and builds with no .cu file, need nvcc-shim enable or run";
    exam->only_for_setup = exam_cuda_torch(exam) && is_door(root_for_torch());
    exam->own_cxx = compiler_words("CXX", "c++");
    exam->obstacles[WAY_HOOK] =
        !exam_cuda_torch(exam) ? "it serves only PyTorch for CUDA"
        : is_hooked            ? NULL
                    : CONCAT("it is not enabled: ", own_command(), " enable", python_option(exam));
    exam->obstacles[WAY_PATH] = exam->toolkit ? path_obstacle(exam, first) : NULL;
    if (!is_hooked && (!is_shim(first) || is_stray_link(first)))
        check_path(exam, first);
    EACH (name, split(ROOT_VARIABLES " CUDACXX " OTHER_NVCC_VARIABLES, " "))
        if (!is_hooked && variable(*name))
            check_variable(exam, *name);
}
