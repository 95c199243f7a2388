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

void examine(Exam *exam, Question question)
{
    *exam = (Exam){.python = question.python ? question.python : environment_python(), .test_compile = "not tried"};
    question.starts_build = question.is_for_extension = true;
    Problem *problem = context_resolve(&exam->context, question);
    check_torch(exam);
    if (problem && same(problem->id, "settings"))
        found_error(exam, problem->id, problem);
    else
        check_toolkit(exam, problem);
    exam->machine = machine_detect(exam->toolkit ? exam->toolkit->root : NULL);
    if (exam->toolkit)
        check_host_compiler(exam);
    check_reach(exam);
    check_gpus(exam);
    if (exam->toolkit && exam->compiler)
        check_test_compile(exam);
}
