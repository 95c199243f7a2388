/* Checks of PyTorch, the toolkit and the host compilers. */
#include "shim/doctor/checks.h"

static void report_second_torch(Exam *exam, const Torch *used, const Torch *other, const char *fix)
{
    if (!other || version_compare(used->cuda, other->cuda) == 0)
        return;
    Problem *problem = problem_new(
        "several-torches", "there are several PyTorch installs, for different CUDA versions");
    problem_detail(problem, "used", "%s in %s", used->version, used->folder);
    problem_detail(problem, "also", "%s in %s, %s", other->version, other->folder, other->found_by);
    found_warning(exam, problem_fix(problem, "%s", fix));
}

static void check_other_torches(Exam *exam)
{
    Torches torches = torches_of_python(exam->python);
    if (!torches.at)
        return;
    const Torch *used = torches.at[0];
    const char *home = home_folder(), *python = shell_word(exam->python);
    const char *unshadow = CONCAT(python, " -m pip uninstall torch");
    if (strings_have(split(variable("PYTHONPATH"), ":"), torch_site(used)))
        unshadow = "unset PYTHONPATH";
    else if (home && path_within(used->folder, path_join(home, ".local/lib")))
        unshadow = "export PYTHONNOUSERSITE=1";
    report_second_torch(exam, used, torches.at[1], unshadow);

    const char *pip = find_program("pip"), *python_of_pip = pip ? python_behind(pip) : NULL;
    const char *bin = path_parent(exam->python);
    report_second_torch(
        exam, used, python_of_pip ? torch_of_python(python_of_pip, TORCH_NEARBY) : NULL,
        is_program(path_join(bin, "pip")) ? CONCAT("export PATH=", shell_word(bin), ":\"$PATH\"")
                                          : CONCAT(python, " -m ensurepip --default-pip"));
}

void check_torch(Exam *exam)
{
    const Torch *torch = exam->context.torch;
    if (torch && exam->python)
        check_other_torches(exam);
    if (!torch || torch->cuda.major)
        return;
    Problem *problem = problem_new(
        "cpu-torch", "PyTorch %s is a %s build, for which no CUDA extension can be built",
        torch->version, torch->is_rocm ? "ROCm" : "CPU");
    found_error(exam, fix_by_other_torch(exam, problem));
}

/* A broken one is in no build's way, and a build is what mends it. */
void check_extensions(Exam *exam)
{
    if (!exam->python)
        return;
    Site site = site_of(exam->python, &exam->context.settings, &exam->machine);
    const Problem *interrupted = check_interrupted(&site);
    if (interrupted)
        found_warning(exam, interrupted);
    exam->extensions = check_site(&site);
    EACH (problem, problems_of(exam->extensions))
        found_warning(exam, *problem);
}

/* A mixed toolkit is skipped, so it matters only where it would have been the better choice. */
static void check_mixed(Exam *exam)
{
    Version wanted = wanted_release(&exam->context.settings, exam->context.torch);
    if (exam->toolkit && (!wanted.major || version_fits(exam->toolkit->version, wanted)))
        return;
    EACH (each, installed_toolkits(&exam->context.settings, exam->context.torch)) {
        Toolkit *toolkit = *each;
        if (toolkit_ask(toolkit) || !toolkit->is_mixed ||
            (wanted.major && toolkit->version.major != wanted.major))
            continue;
        Problem *problem = problem_new("mixed-toolkit", "the toolkit in %s is skipped: %s",
                                       toolkit->root, toolkit->defect);
        found_warning(exam,
                      fix_by_download(exam, problem, wanted.major ? wanted : toolkit->version));
    }
}

static void check_disabled(Exam *exam)
{
    const Setting *setting = exam->context.settings.chosen[KEY_DISABLE];
    const Torch *torch = exam_cuda_torch(exam);
    const Toolkit *toolkit = exam->toolkit = exam->context.selection.toolkit;
    Problem *problem = problem_new("disabled", "the shim is turned off by %s",
                                   settings_cite(&exam->context.settings, KEY_DISABLE));
    problem_fix(problem, "export %s=0", key_variable(setting->key));
    bool builds = toolkit && (!torch || torch->cuda.major == toolkit->version.major);
    (builds ? found_warning : found_error)(exam, problem);
}

static void check_for_torch(Exam *exam, const Torch *torch, const char *view)
{
    const Context *context = &exam->context;
    const Toolkit *toolkit = exam->toolkit;
    const char *missing = view_missing_part(view);
    if (toolkit->version.major != torch->cuda.major) {
        found_error(exam, against_torch(torch, toolkit, context->selection.reason,
                                        &context->settings, torch->cuda));
    } else if (missing) {
        Problem *problem =
            problem_new("missing-parts", "CUDA %s lacks %s, which PyTorch extensions need",
                        toolkit_title(toolkit), missing);
        found_error(exam, fix_by_download(exam, problem, toolkit->version));
    }
}

void check_toolkit(Exam *exam, Problem *problem)
{
    const Context *context = &exam->context;
    const Torch *torch = exam_cuda_torch(exam);
    const char *view = NULL;
    if (problem && same(problem->id, "settings")) {
        found_error(exam, problem);
        return;
    }
    if (context_is_disabled(context)) {
        check_disabled(exam);
        return;
    }
    if (problem && torch && context->selection.missing.major)
        fix_by_download(exam, problem, context->selection.missing);
    if (problem || (problem = context_view(context, &view)))
        found_error(exam, problem);
    else
        exam->toolkit = context->selection.toolkit;
    check_mixed(exam);
    if (exam->toolkit && torch)
        check_for_torch(exam, torch, view);
}

Problem *torch_objection(const Exam *exam, const Toolkit *toolkit, const char *cxx)
{
    const Torch *torch = exam_cuda_torch(exam);
    const Compiler *compiler = torch && cxx ? compiler_named(cxx) : NULL;
    int refused = compiler ? torch_first_refused(torch, "GCC", toolkit->version) : 0;
    if (!refused || !same(compiler->family, "gcc") || compiler->version.major < refused)
        return NULL;
    return problem_new("host-compiler",
                       "with CUDA %s, PyTorch takes gcc %d at most, and the C++ compiler is %s",
                       version_text(toolkit->version), refused - 1, compiler_title(compiler));
}

/* `run` has settled CXX. nvcc gets another compiler than that, and PyTorch judges CXX once more. */
void check_compilers(Exam *exam)
{
    const Context *context = &exam->context;
    const Command *flags = context_standing_flags(context);
    Needs needs = context_build_needs(context);
    const char *name;
    const Compiler *current = context_nvcc_compiler(context, flags, &name);
    if (!name && exam_cuda_torch(exam) && variable("CC") &&
        !same(variable("CC"), variable(IDLE_CC_VARIABLE)))
        current = compiler_named(compiler_words("CC", NULL).at[0]);
    Replacement replacement = {0};
    Problem *problem =
        context_is_disabled(context)
            ? NULL
            : context_host_compiler(context, current, flags, (Needs){needs.toolkit, needs.standard},
                                    &replacement);
    exam->compiler = replacement.compiler ? replacement.compiler : current;
    if (problem)
        found_error(exam, problem);
    if (exam_finding(exam, "host-compiler") ||
        !(problem = torch_objection(exam, exam->toolkit, compiler_words("CXX", "c++").at[0])))
        return;
    const Compiler *suited = compiler_suited(needs, NULL);
    if (suited)
        problem_fix(problem, "export %s=%s", key_variable(&keys[KEY_HOST_COMPILER]),
                    shell_word(suited->program));
    else
        problem_fix(problem, "nvcc-shim fetch --gcc %d", compiler_wanted_gcc(needs));
    found_error(exam, problem);
}
