/* `doctor`: prints an exam. */
#include "shim/cli/cli.h"
#include "shim/doctor/checks.h"

static const char *const results[] = {
    [NOT_TRIED] = "not tried", [PASSED] = "passed", [FAILED] = "failed"};
static const struct {
    const char *label, *key;
} ways[] = {[WAY_RUN] = {"Under run", "run"},
            [WAY_HOOK] = {"By the hook", "hook"},
            [WAY_PATH] = {"By PATH alone", "path"}};

static void print_fact(const char *label, const char *text)
{
    printf("%-14s %s\n", label, printable(text));
}

static const char *driver_text(const Exam *exam)
{
    const Machine *machine = &exam->machine;
    if (!machine->driver)
        return "none found";
    if (!machine->newest_cuda.major)
        return machine->driver;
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
    Gpus gpus = exam->machine.gpus;
    Strings kinds = {0};
    EACH (gpu, gpus)
        strings_add_once(&kinds,
                         CONCAT(gpu->name, " (",
                                gpu->arch.number ? arch_dotted(gpu->arch) : "architecture unknown",
                                ")"));
    print_fact("GPUs",
               gpus.count ? format("%zu: %s", gpus.count, join(kinds, ", ")) : "none found");
    print_fact("Toolkit", exam->toolkit ? toolkit_title(exam->toolkit) : "none that fits");
    if (exam->toolkit)
        print_fact("  because", exam->context.selection.reason);
    print_fact("Host compiler", exam->compiler ? compiler_title(exam->compiler) : "none chosen");
    print_fact("Test build", CONCAT(results[exam->build], exam->tried.count ? ": " : NULL,
                                    join(exam->tried, ", ")));
    EACH (text, exam->notes)
        print_fact("  note", *text);
    if (exam->extensions.count)
        print_fact("Extensions", format("%zu installed, %zu of them broken", exam->extensions.count,
                                        problems_of(exam->extensions).count));
    for (Way way = 0; way < WAY_COUNT; way++)
        print_fact(ways[way].label, exam->obstacles[way] ? CONCAT("no: ", exam->obstacles[way])
                                    : way == WAY_PATH && exam->only_for_setup
                                        ? "works, for a setup.py with a .cu file"
                                        : "works");
    putchar('\n');
}

static void print_findings(const Exam *exam)
{
    EACH (finding, exam->findings)
        if (finding->is_error)
            puts(problem_text(finding->problem, coloured(RED, "error: ")));
    EACH (finding, exam->findings)
        if (!finding->is_error)
            puts(problem_text(finding->problem, coloured(YELLOW, "warning: ")));
}

static void print_verdict(const Exam *exam)
{
    if (exam_has_error(exam)) {
        puts(coloured(RED, "Verdict: a build cannot succeed until the errors are fixed."));
    } else if (!exam->obstacles[WAY_HOOK] || !exam->obstacles[WAY_PATH]) {
        puts(coloured(GREEN, "Verdict: a build can succeed."));
    } else {
        const char *pip =
            exam->given_python ? CONCAT(shell_word(exam->given_python), " -m pip") : "pip";
        puts(coloured(GREEN, "Verdict: a build can succeed, when it is started like this:"));
        printf("  %s run -- %s\n", printable(own_command()),
               exam_cuda_torch(exam) ? printable(CONCAT(pip, " install .")) : "make");
    }
}

static json_t *json_findings(const Exam *exam)
{
    json_t *findings = json_array();
    EACH (finding, exam->findings) {
        json_t *row = json_problem(finding->problem);
        json_object_set_new(row, "severity", json_string(finding->is_error ? "error" : "warning"));
        json_array_append_new(findings, row);
    }
    return findings;
}

static json_t *json_ways(const Exam *exam)
{
    json_t *object = json_object();
    for (Way way = 0; way < WAY_COUNT; way++)
        json_object_set_new(object, ways[way].key,
                            json_pack("{sb so}", "works", !exam->obstacles[way], "why_not",
                                      json_text(exam->obstacles[way])));
    return object;
}

static json_t *json_exam(const Exam *exam)
{
    json_t *gpus = json_array();
    EACH (gpu, exam->machine.gpus)
        json_array_append_new(
            gpus, json_pack("{so so}", "name", json_text(gpu->name), "arch",
                            json_text(gpu->arch.number ? arch_dotted(gpu->arch) : NULL)));
    const Compiler *compiler = exam->compiler;
    return json_pack(
        "{sb so so so so so so so so ss ss so so so so}", "ok", !exam_has_error(exam), "torch",
        json_torch(exam->context.torch), "driver", json_text(exam->machine.driver), "driver_cuda",
        json_version(exam->machine.newest_cuda), "gpus", gpus, "toolkit",
        json_toolkit(exam->toolkit), "reason", json_text(exam->context.selection.reason),
        "host_compiler", json_text(compiler ? compiler->program : NULL), "reach",
        json_text(exam->route), "test_compile", results[exam->build], "test_kernel",
        results[exam->kernel], "ways", json_ways(exam), "notes", json_texts(exam->notes),
        "extensions", json_extensions(exam->extensions), "findings", json_findings(exam));
}

int command_doctor(const Invocation *invocation)
{
    bool as_json = invocation->options[CLI_JSON];
    if (invocation->operands.at)
        return doctor_log(invocation->operands.at[0], as_json);
    Exam exam;
    variables_restore(key_variable(&keys[KEY_CUDA]));
    examine(&exam, request_of(invocation));
    if (as_json) {
        json_print(json_exam(&exam));
    } else {
        print_facts(&exam);
        print_findings(&exam);
        print_verdict(&exam);
    }
    return exam_has_error(&exam);
}
