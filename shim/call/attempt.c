#include "shim/call/call.h"

static noreturn void cannot_start(const Call *call, const char *program, int error)
{
    refuse_on(call,
              problem_fix(problem_new("cannot-run", "cannot run %s: %s", program, strerror(error)),
                          "nvcc-shim doctor"));
    abort();
}

static Outcome listed(const Call *call, const Child *child, Outcome outcome)
{
    outputs_list(&call->outputs);
    if (outcome.error)
        cannot_start(call, child->program, outcome.error);
    return outcome;
}

void become_compiler(const Call *call)
{
    Child child = call_child_to_start(call, call->command);
    if (call->outputs.record) {
        Outcome outcome = listed(call, &child, terminal_run(child));
        exit_like(&outcome);
    }
    child_exec(&child);
    cannot_start(call, child.program, errno);
}

Attempt attempt_run(const Call *call, const Command *command)
{
    Child child = call_child_to_start(call, command);
    int errors = capture_open(), output = streams_are_one() ? errors : capture_open();
    if (errors < 0 || output < 0)
        become_compiler(call);
    child.errors = errors;
    child.output = output;
    Attempt attempt = {listed(call, &child, run_in_share(call, command, child))};
    attempt.errors = capture_read(errors);
    close(errors);
    if (output != errors) {
        attempt.output = capture_read(output);
        close(output);
    }
    return attempt;
}

void attempt_show(const Attempt *attempt)
{
    write_all(STDOUT_FILENO, attempt->output.at, attempt->output.count);
    write_all(STDERR_FILENO, attempt->errors.at, attempt->errors.count);
}
