/* The order of the checks, and the record of what they find. */
#include "shim/doctor/doctor.h"

void found_error(Exam *exam, const char *id, const Problem *problem)
{
    PUSH(exam->findings, {id, true, problem});
}

void found_warning(Exam *exam, const char *id, const Problem *problem)
{
    PUSH(exam->findings, {id, false, problem});
}

bool exam_has_error(const Exam *exam)
{
    EACH (finding, exam->findings)
        if (finding->is_error)
            return true;
    return false;
}

void examine(Exam *exam)
{
    *exam = (Exam){.python = environment_python(), .test_compile = "not tried"};
    Problem *unreadable = context_load(&exam->context);
    if (unreadable)
        found_error(exam, "settings", unreadable);
    check_torch(exam);
    if (!unreadable)
        check_toolkit(exam);
    exam->machine = machine_detect(exam->toolkit ? exam->toolkit->root : NULL);
    if (exam->toolkit)
        check_host_compiler(exam);
    check_reach(exam);
    check_gpus(exam);
    if (exam->toolkit && exam->compiler)
        check_test_compile(exam);
}
