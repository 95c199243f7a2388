/* Checks of PyTorch, the toolkit and the host compiler. */
#include "shim/base/path.h"
#include "shim/base/quote.h"
#include "shim/call/host.h"
#include "shim/context/cache.h"
#include "shim/doctor/doctor.h"
#include "shim/host/policy.h"
#include "shim/pytorch/python.h"
#include "shim/toolkit/layout.h"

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
    Torch *torch = exam->context.torch;
    if (!torch)
        return;
    /* The question is whether this PyTorch's extensions build, so it is more than a preference. */
    torch->role = TORCH_BUILDING;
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
        if (toolkit_ask(toolkit) || !strstr(toolkit->defect, "mixed") ||
            (wanted.major && toolkit->version.major != wanted.major))
            continue;
        Problem *problem =
            problem_new("the toolkit in %s is skipped: %s", toolkit->root, toolkit->defect);
        found_warning(exam, "mixed-toolkit",
                      problem_fix(problem, "nvcc-shim fetch %s",
                                  version_text(wanted.major ? wanted : toolkit->version)));
    }
}

void check_toolkit(Exam *exam)
{
    Context *context = &exam->context;
    context->settings.chosen[KEY_FETCH] = NULL;
    Problem *problem = context_require_toolkit(context);
    const char *launcher;
    if (problem)
        found_error(exam, context->selection.toolkit ? "settings" : "no-toolkit", problem);
    else
        exam->toolkit = context->selection.toolkit;
    check_mixed(exam);
    if (!exam->toolkit)
        return;
    check_pin(exam);
    if ((problem = launcher_find(&context->settings, &launcher)))
        found_error(exam, "settings", problem);
    const char *missing =
        context->torch && context->torch->cuda.major ? layout_missing_part(exam->toolkit) : NULL;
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
    const Settings *settings = &exam->context.settings;
    const Compiler *compiler;
    Problem *problem = host_compiler_pinned(settings, &compiler);
    if (problem) {
        found_error(exam, "host-compiler", problem);
        return;
    }
    Command command;
    const char *asked = command_read(&command, (Strings){0}) ? NULL : host_compiler_asked(&command);
    asked = asked ? asked : variable("CC");
    if (!compiler)
        compiler = asked ? compiler_named(asked) : compiler_default(exam->toolkit, false);
    const char *objection =
        compiler ? compiler_objection(compiler, exam->toolkit) : "no C++ compiler is installed";
    if (compiler && compiler_works(compiler) && command_has(&command, OPTION_ANY_HOST_COMPILER))
        objection = NULL;
    const Compiler *suited = objection ? compiler_suited(exam->toolkit, compiler) : compiler;
    if (!objection || (suited && settings_are(settings, KEY_HOST_COMPILER, "auto"))) {
        exam->compiler = suited;
        return;
    }
    problem = problem_detail(problem_new("%s", objection), "needs", "g++-%d",
                             compiler_wanted_gcc(exam->toolkit));
    found_error(exam, strstr(objection, "glibc") ? "glibc" : "host-compiler",
                problem_fix(problem, "%s",
                            suited ? "export NVCC_SHIM_HOST_COMPILER=auto"
                                   : compiler_install_hint(exam->toolkit)));
}
