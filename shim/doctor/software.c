/* Checks of PyTorch, the toolkit and the host compiler. */
#include "shim/base/path.h"
#include "shim/base/quote.h"
#include "shim/context/host.h"
#include "shim/context/cache.h"
#include "shim/doctor/doctor.h"
#include "shim/cuda_root/view.h"
#include "shim/pytorch/python.h"

static const char *torch_title(const Torch *torch)
{
    return CONCAT(torch->version, " in ", torch->folder);
}

static void report_second_torch(Exam *exam, const Torch *used, const Torch *other, const char *fix)
{
    if (!other || version_compare(used->cuda, other->cuda) == 0)
        return;
    Problem *problem =
        problem_new("several PyTorch installs are in reach, for different CUDA versions");
    problem_detail(problem, "used", "%s", torch_title(used));
    problem_detail(problem, "also", "%s, %s", torch_title(other), other->found_by);
    found_warning(exam, "several-torches", problem_fix(problem, "%s", fix));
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
    if (!torch)
        return;
    if (exam->python)
        check_other_torches(exam);
    if (!torch->cuda.major)
        found_error(
            exam, "cpu-torch",
            problem_fix(
                problem_new("PyTorch %s is a %s build, for which no CUDA extension can be built",
                            torch->version, torch->is_rocm ? "ROCm" : "CPU"),
                "%s -m pip install --force-reinstall torch",
                shell_word(exam->python ? exam->python : "python")));
}

static void check_pin(Exam *exam)
{
    const Torch *torch = exam->context.torch;
    const Setting *pin = exam->context.settings.chosen[KEY_CUDA];
    Version version = exam->toolkit->version;
    if (exam->context.selection.by != BY_PIN || !torch || !torch->cuda.major ||
        version.major == torch->cuda.major)
        return;
    Problem *problem =
        problem_new("the pin gives CUDA %s, but PyTorch %s needs %s", version_text(version),
                    torch->version, version_text(torch->cuda));
    problem_detail(problem, "pin", "%s", settings_cite(&exam->context.settings, KEY_CUDA));
    found_error(exam, "pin-against-torch",
                pin->file ? problem_fix(problem, "nvcc-shim pin --file %s torch",
                                        shell_word(pin->file->path))
                          : problem_fix(problem, "unset %s", key_variable(pin->key)));
}

/* A mixed toolkit is skipped, so it matters only where it would have been the better choice. */
static void check_mixed(Exam *exam)
{
    Version wanted = wanted_release(&exam->context.settings, exam->context.torch);
    if (exam->toolkit && (!wanted.major || version_fits(exam->toolkit->version, wanted)))
        return;
    Toolkits toolkits = installed_toolkits(&exam->context.settings, exam->context.torch);
    EACH (each, toolkits) {
        Toolkit *toolkit = *each;
        if (toolkit_ask(toolkit) || !toolkit->is_mixed ||
            (wanted.major && toolkit->version.major != wanted.major))
            continue;
        Problem *problem =
            problem_new("the toolkit in %s is skipped: %s", toolkit->root, toolkit->defect);
        found_warning(exam, "mixed-toolkit",
                      problem_fix(problem, "nvcc-shim fetch %s",
                                  version_text(wanted.major ? wanted : toolkit->version)));
    }
}

void check_toolkit(Exam *exam, Problem *problem)
{
    Context *context = &exam->context;
    const char *launcher, *view = NULL;
    if (problem || (problem = context_view(context, &view)))
        found_error(exam, problem->id ? problem->id : "settings", problem);
    else
        exam->toolkit = context->selection.toolkit;
    check_mixed(exam);
    if (!exam->toolkit)
        return;
    check_pin(exam);
    if ((problem = launcher_find(&context->settings, &launcher)))
        found_error(exam, "settings", problem);
    const char *missing =
        context->torch && context->torch->cuda.major ? view_missing_part(view) : NULL;
    if (!missing)
        return;
    const char *version = version_text(exam->toolkit->version);
    problem = problem_new("CUDA %s lacks %s, which PyTorch extensions need",
                          toolkit_title(exam->toolkit), missing);
    found_error(
        exam, "missing-parts",
        *settings_value(&context->settings, KEY_CUDA) == '/'
            ? problem_fix(problem, "nvcc-shim fetch %s && nvcc-shim pin %s", version, version)
            : problem_fix(problem, "nvcc-shim fetch %s", version));
}

void check_host_compiler(Exam *exam)
{
    const Context *context = &exam->context;
    const Command *flags = context_standing_flags(context);
    const char *name;
    const Compiler *current = context_nvcc_compiler(context, flags, &name);
    Replacement replacement;
    notes_take();
    Problem *problem = context_host_compiler(context, current, flags, context_build_needs(context), &replacement);
    Notes warnings = notes_take();
    const Problem *found = problem ? problem : warnings.count ? warnings.at->problem : NULL;
    if (found)
        found_error(exam, found->id, found);
    else
        exam->compiler = replacement.compiler ? replacement.compiler : current;
}
