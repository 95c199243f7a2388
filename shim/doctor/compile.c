/* The test build: PyTorch's own steps on two small files, through the shim, and then the kernel. */
#include "shim/call/call.h"
#include "shim/doctor/checks.h"

#define TORCH_HEADER "c10/util/Exception.h"

enum { STEP_SECONDS = 180, SHOWN_LINES = 4 };

EMBED(kernel_source, "shim/doctor/sample/kernel.cu");
EMBED(host_source, "shim/doctor/sample/host.cpp");

static const char find_python_headers[] =
    "import sysconfig; print('\\n' + sysconfig.get_path('include', 'posix_prefix'))";
/* PyTorch's smallest library settles which libstdc++ is loaded, far faster than an import. */
static const char load_module[] = "import ctypes, sys\n"
                                  "module = [ctypes.CDLL(path) for path in sys.argv[1:4]][-1]\n"
                                  "if sys.argv[4:]: module.run_kernel()\n";

typedef struct {
    Exam *exam;
    const char *scratch;
    const Torch *torch; /* NULL for a plain program */
    Strings flags;      /* for both compilers */
    bool runs_kernel;
} TestBuild;

static const char *file_in(const TestBuild *build, const char *name)
{
    return path_join(build->scratch, name);
}

static Strings standard_flag(const Exam *exam)
{
    int standard = context_build_needs(&exam->context).standard;
    return STRINGS(standard ? format("-std=c++%d", standard) : NULL);
}

/* What PyTorch tells nvcc, apart from files and directories. */
static Strings nvcc_flags(const Exam *exam, Archs targets)
{
    Strings flags = target_flags(targets);
    strings_extend(&flags, standard_flag(exam));
    if (exam_cuda_torch(exam) && variable("CC"))
        strings_extend(&flags, STRINGS("-ccbin", compiler_words("CC", NULL).at[0]));
    return flags;
}

void check_rewrite(Exam *exam)
{
    Strings words = nvcc_flags(exam, asked_targets(exam));
    strings_extend(&words, STRINGS("-c", "test.cu"));
    Call call = {.context = exam->context, .command = NEW(Command)};
    call.context.view = exam->root;
    Problem *problem = command_read(call.command, words);
    problem = problem ? problem : call_rewrite(&call);
    if (problem) {
        found_error(exam, problem);
        return;
    }
    Command sent;
    Groups groups = {0};
    if (!command_read(&sent, command_words(call.command)) && !sent.opaque &&
        targets_read(&sent, exam->toolkit->targets, &groups) && groups_codes(groups).count)
        check_codes(exam, groups_codes(groups));
}

/*
 * Compilers, linkers and Python all take files from their working directory, so no step runs in the
 * user's, which may be a download. It gives only its settings.
 */
static Outcome step(const TestBuild *build, Strings words, Strings changes)
{
    if (!strings_have(changes, PROJECT_VARIABLE) && working_folder())
        PUSH(changes, CONCAT(PROJECT_VARIABLE "=", working_folder()));
    strings_extend(&changes, STRINGS("NVCC_SHIM_VERBOSE=quiet", "NVCC_SHIM_LOG=none", "LC_ALL=C"));
    return child_ask((Child){
        .words = words, .changes = changes, .folder = build->scratch, .seconds = STEP_SECONDS});
}

static Problem *described(const char *what, const Outcome *outcome)
{
    Problem *problem =
        problem_new("test-compile", "the test build failed in %s: %s", what, outcome_text(outcome));
    Strings lines = split(outcome->text, "\n");
    const char **first = FIND(line, lines, matches_any(*line, "*rror:* *rror\\ * *fatal*"));
    first = first ? first : lines.at;
    for (size_t i = 0; first && first[i] && i < SHOWN_LINES; i++)
        problem_detail(problem, "output", "%.300s", first[i]);
    return problem;
}

/* The fix of a failure that the table of cures knows; else NULL. */
static Problem *known_fix(Problem *problem, const Outcome *outcome)
{
    Text output = {0};
    text_append(&output, outcome->text);
    EACH (match, matches_in(output, IN_NVCC | IN_CXX)) {
        const Cure *cure = match->cure;
        if (cure->edit == ADVICE)
            return problem_fix(problem_detail(problem, "why", "%s", cure->cause), "%s",
                               replace_all(cure->fix, " -- COMMAND", " -- true"));
    }
    return NULL;
}

/* Tries the step again without the user's standing flags, to learn whether they are at fault. */
static Problem *fix_of_flags(const TestBuild *build, Problem *problem, Strings words)
{
    Strings names = STRINGS("NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", key_variable(&keys[KEY_ADD]),
                            key_variable(&keys[KEY_CXX_ADD]));
    Strings set = FILTER(name, names, variable(*name));
    if (set.count && step(build, words, strings_from(set.at)).succeeded)
        return problem_fix(
            problem_detail(problem, "why", "it passes without the flags in %s", join(set, " and ")),
            "unset %s", join(set, " "));
    Strings lines = {0};
    EACH (setting, build->exam->context.settings.all)
        if (setting->file && setting->flags.count)
            PUSH(lines, setting_origin(setting));
    if (!lines.count || !step(build, words, STRINGS(PROJECT_VARIABLE)).succeeded)
        return NULL;
    problem_detail(problem, "why", "it passes without this project's settings");
    return problem_fix(problem, "correct the flags in %s", join(lines, ", "));
}

static Problem *compile(const TestBuild *build, const char *what, Strings words)
{
    Exam *exam = build->exam;
    Outcome outcome = step(build, words, (Strings){0});
    if (outcome.succeeded)
        return NULL;
    Problem *problem = disk_problem("the test build", TEMPORARY_DISK, "");
    if (problem || (problem = disk_problem("the test build", STATE_DISK, outcome.text)))
        return problem;
    problem = described(what, &outcome);
    if (fix_of_flags(build, problem, words) || known_fix(problem, &outcome))
        return problem;
    /* A download is the one toolkit that is known to be whole, and only a pin puts it first. */
    const char *release = version_text(exam->toolkit->version),
               *fetched = state_path(CONCAT(FETCHED_FOLDER "/cuda-", release));
    if (same_file(fetched, exam->toolkit->root))
        return problem_fix(problem, "nvcc-shim remove %s && nvcc-shim fetch %s", release, release);
    problem_detail(problem, "or", "repair the toolkit in %s", exam->toolkit->root);
    return problem_fix(problem, "nvcc-shim fetch %s && nvcc-shim pin %s", release,
                       shell_word(fetched));
}

static Strings nvcc_words(const TestBuild *build, Strings rest)
{
    Strings words = STRINGS(path_join(build->exam->root, "bin/nvcc"), file_in(build, "test.cu"));
    strings_extend(&words, build->flags);
    strings_extend(&words, nvcc_flags(build->exam, tried_targets(build->exam)));
    strings_extend(&words, rest);
    return words;
}

static Strings cxx_words(const TestBuild *build, Strings cxx, Strings rest)
{
    Strings words = strings_from(cxx.at);
    strings_extend(&words, STRINGS(file_in(build, "host.cpp"),
                                   CONCAT("-I", build->exam->root, "/include"), "-fPIC"));
    strings_extend(&words, build->flags);
    strings_extend(&words, standard_flag(build->exam));
    strings_extend(&words, rest);
    return words;
}

static Strings module_words(const TestBuild *build, Strings cxx)
{
    return cxx_words(build, cxx,
                     STRINGS(file_in(build, "test.o"), "-shared", "-o", file_in(build, "test.so"),
                             CONCAT("-L", build->torch->folder, "/lib"), "-lc10",
                             CONCAT("-L", build->exam->root, "/lib64"), "-lcudart"));
}

static Outcome load(const TestBuild *build, bool runs_kernel)
{
    return step(build,
                STRINGS(build->exam->python, "-c", load_module,
                        CONCAT(build->torch->folder, "/lib/libc10.so"),
                        CONCAT(build->exam->root, "/lib64/libcudart.so"), file_in(build, "test.so"),
                        runs_kernel ? "run" : NULL),
                (Strings){0});
}

/* A GPU that is busy, or hidden from this process, says nothing about the build. */
static void judge_kernel(Exam *exam, const Outcome *outcome)
{
    enum { OLD_DRIVER = 35, NO_KERNEL = 209, NEW_PTX = 222 };
    const char *answer = after_marker(outcome->text, "kernel: ");
    Strings words = split(answer ? before_any(answer, "\n") : NULL, " ");
    if (words.count < 4) {
        PUSH(exam->notes, CONCAT("the kernel was not run: ", outcome_text(outcome)));
        return;
    }
    int status = take_number(&words.at[0]);
    bool has_driver = !same(words.at[1], "0");
    const char *said = status ? join(strings_from(words.at + 3), " ")
                              : CONCAT("it gave ", words.at[2], " for the square of 3");
    if (!status && same(words.at[2], "9")) {
        exam->kernel = PASSED;
        PUSH(exam->tried, "a kernel on the GPU");
    } else if (!has_driver ||
               (status && status != OLD_DRIVER && status != NO_KERNEL && status != NEW_PTX)) {
        PUSH(exam->notes, CONCAT("the kernel was not run: ",
                                 has_driver ? said : "the driver's libcuda.so.1 cannot be loaded"));
    } else {
        exam->kernel = FAILED;
        Problem *problem =
            problem_new("test-kernel", "the test kernel failed on the GPU: %s", said);
        bool lacks_code = (status == NO_KERNEL || status == NEW_PTX) &&
                          !settings_are(&exam->context.settings, KEY_ARCH, "native");
        found_error(exam,
                    problem_fix(problem, lacks_code
                                             ? "export NVCC_SHIM_ARCH=native"
                                             : "install a newer NVIDIA driver, which takes root"));
    }
}

static Problem *build_program(const TestBuild *build)
{
    Exam *exam = build->exam;
    const char *object = file_in(build, "host.o"), *program = file_in(build, "test");
    Problem *problem = compile(
        build, "c++", cxx_words(build, compiler_words("CXX", "c++"), STRINGS("-c", "-o", object)));
    if (problem ||
        (problem = compile(build, "nvcc", nvcc_words(build, STRINGS(object, "-o", program)))))
        return problem;
    exam->tried = STRINGS("nvcc", "c++", "a link");
    if (build->runs_kernel) {
        Outcome outcome = step(build, STRINGS(program), (Strings){0});
        judge_kernel(exam, &outcome);
    }
    return NULL;
}

/* The warning that no compiler fits Python's libstdc++ has come true, and has the fix. */
static Problem *failed_load(Exam *exam, const Outcome *outcome)
{
    Problem *problem = described("Python, which loads the result", outcome);
    const Problem *warning = exam_finding(exam, "libstdc++");
    if (warning && strstr(outcome->text, "libstdc++"))
        return problem_fix(problem, "%s", warning->fix);
    return known_fix(problem, outcome) ? problem : fix_by_other_torch(exam, problem);
}

/* Without run, the C++ compiler is the shell's own. */
static void try_own_cxx(const TestBuild *build, Strings given)
{
    Exam *exam = build->exam;
    Strings own = exam->own_cxx;
    const Compiler *first = compiler_named(own.at[0]), *second = compiler_named(given.at[0]);
    if (exam->obstacles[WAY_PATH] || (first && second && same(first->program, second->program)))
        return;
    if (!step(build, module_words(build, own), (Strings){0}).succeeded)
        exam->obstacles[WAY_PATH] = CONCAT(join(own, " "), " cannot compile PyTorch's headers");
    else if (!load(build, false).succeeded)
        exam->obstacles[WAY_PATH] = CONCAT("Python cannot load what ", join(own, " "), " builds");
}

static Problem *build_module(TestBuild *build)
{
    Exam *exam = build->exam;
    Outcome outcome = step(build, STRINGS(exam->python, "-c", find_python_headers), (Strings){0});
    Strings lines = split(outcome.text, "\n"), cxx = compiler_words("CXX", "c++");
    if (!outcome.succeeded || !lines.at)
        return problem_fix(described(exam->python, &outcome),
                           "name a working Python with --python");
    build->flags = STRINGS("-DWITH_PYTORCH", CONCAT("-I", build->torch->folder, "/include"),
                           CONCAT("-I", lines.at[lines.count - 1]));
    Strings object = STRINGS("-c", "--expt-relaxed-constexpr", "-Xcompiler", "-fPIC", "-o",
                             file_in(build, "test.o"));
    Problem *problem = compile(build, "nvcc", nvcc_words(build, object));
    if (problem || (problem = compile(build, "c++", module_words(build, cxx))))
        return problem;
    outcome = load(build, build->runs_kernel);
    if (!outcome.succeeded)
        return failed_load(exam, &outcome);
    exam->tried = STRINGS("PyTorch's header through nvcc and c++", "a link", "a load");
    if (build->runs_kernel)
        judge_kernel(exam, &outcome);
    try_own_cxx(build, cxx);
    return NULL;
}

void check_test_build(Exam *exam, const char *scratch)
{
    TestBuild build = {exam, scratch, exam_cuda_torch(exam),
                       .runs_kernel = builds_for_this_machine(exam) &&
                                      (exam->machine.gpus.count || machine_may_hide_gpu())};
    if (build.torch &&
        (!exam->python || !path_exists(CONCAT(build.torch->folder, "/include/" TORCH_HEADER)))) {
        PUSH(
            exam->notes,
            exam->python
                ? "this PyTorch has no headers, so the test build leaves them out"
                : "no Python was found for this PyTorch, so the test build leaves its headers out");
        build.torch = NULL;
    }
    Problem *problem;
    if (!file_write(file_in(&build, "test.cu"), kernel_source, strlen(kernel_source), 0600) ||
        !file_write(file_in(&build, "host.cpp"), host_source, strlen(host_source), 0600))
        problem = state_problem("the test build");
    else
        problem = build.torch ? build_module(&build) : build_program(&build);
    exam->build = problem ? FAILED : PASSED;
    if (problem)
        found_error(exam, problem);
}
