/* `doctor`: prints an exam. */
#include "shim/doctor/doctor.h"
#include "shim/base/quote.h"
#include "shim/cli/output.h"
#include "shim/cli/question.h"

#include <stdio.h>

static void print_fact(const char *label, const char *text)
{
    printf("%-14s %s\n", label, printable(text));
}

static const char *driver_text(const Exam *exam)
{
    const Machine *machine = &exam->machine;
    if (!machine->driver)
        return "none found";
    const char *text =
        format("%s, which runs CUDA up to %s", machine->driver, version_text(machine->newest_cuda));
    Version used = exam->toolkit ? exam->toolkit->version : (Version){0};
    if (used.major == machine->newest_cuda.major && used.minor > machine->newest_cuda.minor)
        return format("%s, and machine code but not PTX from %s", text, version_text(used));
    return CONCAT(text, " (only an upper limit)");
}

static void print_facts(const Exam *exam)
{
    const Torch *torch = exam->context.torch;
    print_fact(
        "PyTorch",
        torch ? format("%s for %s, in %s", torch->version,
                       torch->cuda.major ? CONCAT("CUDA ", version_text(torch->cuda)) : "no CUDA",
                       torch->folder)
              : "none found");
    print_fact("Driver", driver_text(exam));
    Strings gpus = {0};
    EACH (gpu, exam->machine.gpus)
        PUSH(gpus, CONCAT(gpu->name, " (",
                          gpu->arch.number ? arch_dotted(gpu->arch) : "architecture unknown", ")"));
    Strings kinds = {0};
    EACH (gpu, gpus)
        strings_add_once(&kinds, *gpu);
    print_fact("GPUs", gpus.count
                           ? format("%zu: %s", gpus.count, join(kinds, ", "))
                           : "none found; by PATH alone, PyTorch then needs TORCH_CUDA_ARCH_LIST");
    print_fact("Toolkit", exam->toolkit ? toolkit_title(exam->toolkit) : "none that fits");
    if (exam->toolkit)
        print_fact("  because", exam->context.selection.reason);
    print_fact("Host compiler", exam->compiler ? compiler_title(exam->compiler) : "none chosen");
    print_fact("Reached by", exam->reach);
    print_fact("Test compile", exam->test_compile);
    putchar('\n');
}

static void print_findings(const Exam *exam)
{
    EACH (finding, exam->findings)
        puts(problem_text(finding->problem, finding->is_error ? coloured(RED, "error: ")
                                                              : coloured(YELLOW, "warning: ")));
}

static json_t *json_findings(const Exam *exam)
{
    json_t *findings = json_array();
    EACH (finding, exam->findings) {
        json_t *row = json_problem(finding->problem);
        json_object_update_new(row, json_pack("{ss ss}", "id", finding->id, "severity",
                                              finding->is_error ? "error" : "warning"));
        json_array_append_new(findings, row);
    }
    return findings;
}

static json_t *json_exam(const Exam *exam)
{
    json_t *gpus = json_array();
    EACH (gpu, exam->machine.gpus)
        json_array_append_new(
            gpus, json_pack("{so so}", "name", json_text(gpu->name), "arch",
                            json_text(gpu->arch.number ? arch_dotted(gpu->arch) : NULL)));
    const Compiler *compiler = exam->compiler;
    return json_pack("{sb so so so so so so so so so so}", "ok", !exam_has_error(exam), "torch",
                     json_torch(exam->context.torch), "driver", json_text(exam->machine.driver),
                     "driver_cuda", json_version(exam->machine.newest_cuda), "gpus", gpus,
                     "toolkit", json_toolkit(exam->toolkit), "reason",
                     json_text(exam->context.selection.reason), "host_compiler",
                     json_text(compiler ? compiler->program : NULL), "reach",
                     json_text(exam->reach), "test_compile", json_text(exam->test_compile),
                     "findings", json_findings(exam));
}

int command_doctor(const Invocation *invocation)
{
    bool as_json = invocation->options[CLI_JSON];
    if (invocation->operands.at)
        return doctor_log(invocation->operands.at[0], as_json);
    Exam exam;
    examine(&exam, question_of(invocation));
    bool fails = exam_has_error(&exam);
    if (as_json) {
        json_print(json_exam(&exam));
    } else {
        print_facts(&exam);
        print_findings(&exam);
        puts(fails ? coloured(RED, "Verdict: a build cannot succeed until the errors are fixed.")
                   : coloured(GREEN, "Verdict: a build can succeed."));
    }
    return fails;
}
