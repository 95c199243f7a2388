/* The last check: a real compile and link, through the shim. */
#include "shim/base/child.h"
#include "shim/base/path.h"
#include "shim/base/state.h"
#include "shim/cure/match.h"
#include "shim/doctor/doctor.h"

enum { COMPILE_SECONDS = 180, SHOWN_LINES = 4 };

/* The standard headers are those that new compilers and new glibc releases break. */
static const char source[] =
    "#include <cmath>\n"
    "#include <cuda_fp16.h>\n"
    "#include <functional>\n"
    "__global__ void square(__half *x) { *x = __float2half(powf(__half2float(*x), 2)); }\n"
    "int main() { square<<<1, 1>>>(nullptr); return cudaDeviceSynchronize(); }\n";

static Problem *failure(const Outcome *outcome, const Toolkit *toolkit)
{
    Problem *problem = problem_new("the test compile failed: %s", outcome_text(outcome));
    Strings lines = split(outcome->text, "\n");
    for (size_t i = 0; i < lines.count && i < SHOWN_LINES; i++)
        problem_detail(problem, "output", "%.300s", lines.at[i]);
    Text output = {0};
    text_append(&output, outcome->text);
    Matches known = matches_in(output, IN_NVCC);
    if (known.count)
        return problem_fix(problem_detail(problem, "why", "%s", known.at->cure->cause), "%s",
                           known.at->cure->fix);
    return problem_fix(problem, "repair the toolkit in %s, or nvcc-shim fetch %s", toolkit->root,
                       version_text(toolkit->version));
}

/* It runs in a folder of its own, so a project's `add` and `launcher` have no part in it. */
static Problem *compile_in(const char *folder, const Exam *exam)
{
    const char *view;
    Problem *problem = context_view(&exam->context, &view);
    if (problem)
        return problem;
    if (!file_write(path_join(folder, "test.cu"), source, strlen(source), 0600))
        return state_problem("the test compile");
    Outcome outcome = child_ask(
        (Child){.words = STRINGS(path_join(view, "bin/nvcc"), "test.cu", "-o", "test"),
                .changes = STRINGS(CONCAT("NVCC_SHIM_CUDA=", exam->toolkit->nvcc),
                                   CONCAT("NVCC_SHIM_HOST_COMPILER=", exam->compiler->program),
                                   "NVCC_SHIM_VERBOSE=quiet"),
                .folder = folder,
                .seconds = COMPILE_SECONDS});
    return outcome.succeeded ? NULL : failure(&outcome, exam->toolkit);
}

void check_test_compile(Exam *exam)
{
    const char *scratch = state_path("cache/doctor");
    const char *folder = scratch ? temporary_name(scratch) : NULL;
    Problem *problem = folder ? compile_in(folder, exam) : state_problem("the test compile");
    if (folder)
        remove_tree(folder);
    exam->test_compile = problem ? "failed" : "passed";
    if (problem)
        found_error(exam, "test-compile", problem);
}
