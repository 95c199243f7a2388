/* What the checks share: the record of their findings, and facts that several need. */
#include "shim/doctor/checks.h"

void found_error(Exam *exam, const Problem *problem)
{
    PUSH(exam->findings, {problem, true});
}

void found_warning(Exam *exam, const Problem *problem)
{
    PUSH(exam->findings, {problem, false});
}

bool exam_has_error(const Exam *exam)
{
    return FIND(finding, exam->findings, finding->is_error);
}

const Problem *exam_finding(const Exam *exam, const char *ids)
{
    return FIRST(finding, exam->findings,
                 matches_any(finding->problem->id, ids) ? finding->problem : NULL);
}

const Torch *exam_cuda_torch(const Exam *exam)
{
    const Torch *torch = exam->context.torch;
    return torch && torch->cuda.major ? torch : NULL;
}

bool builds_for_this_machine(const Exam *exam)
{
    return settings_are(&exam->context.settings, KEY_GPUS, "auto");
}

Archs exam_gpus(const Exam *exam)
{
    return builds_for_this_machine(exam) ? machine_archs(&exam->machine) : (Archs){0};
}

const char *python_option(const Exam *exam)
{
    return exam->given_python ? CONCAT(" --python ", shell_word(exam->given_python)) : "";
}

Strings compiler_words(const char *name, const char *fallback)
{
    const char *value = variable(name) ? variable(name) : fallback;
    Strings words = is_program(value) ? STRINGS(value) : split(value, " ");
    if (words.count > 1 && matches_any(path_name(words.at[0]), "ccache sccache distcc"))
        return strings_from(words.at + 1);
    return words.count ? words : STRINGS(value);
}
