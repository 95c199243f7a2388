/* What the checks share: the record of their findings, and facts that several need. */
#include "shim/base/path.h"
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
    EACH (finding, exam->findings)
        if (finding->is_error)
            return true;
    return false;
}

const Problem *exam_finding(const Exam *exam, const char *ids)
{
    EACH (finding, exam->findings)
        if (matches_any(finding->problem->id, ids))
            return finding->problem;
    return NULL;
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

Strings compiler_words(const char *name, const char *fallback)
{
    const char *value = variable(name) ? variable(name) : fallback;
    Strings words = is_program(value) ? STRINGS(value) : split(value, " ");
    if (words.count > 1 && matches_any(path_name(words.at[0]), "ccache sccache distcc"))
        return strings_from(words.at + 1);
    return words.count ? words : STRINGS(value);
}
