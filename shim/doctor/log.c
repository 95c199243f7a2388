/* Reads a failed build's log. */
#include "shim/cure/hints.h"
#include "shim/doctor/doctor.h"

static void add_targets_in(const char *text, Strings *targets)
{
    while ((text = after_marker(text, "code="))) {
        Strings names = split(slice(text, strspn(text, LETTERS DIGITS "_,[]\"")), ",[]\"");
        EACH (name, names)
            if (matches_any(*name, "sm_* compute_*"))
                strings_add_once(targets, *name);
    }
}

static void compare_targets(Problem *problem, const char *log, const Machine *machine)
{
    Strings built = {0}, needed = {0};
    add_targets_in(log, &built);
    problem_detail(problem, "built", "%s",
                   built.count
                       ? join(built, " ")
                       : "the log does not say; cuobjdump --list-elf --list-ptx MODULE.so does");
    Archs gpus = machine_archs(machine);
    EACH (gpu, gpus)
        PUSH(needed, arch_name("sm_", *gpu));
    problem_detail(problem, "needed", "%s",
                   needed.count ? join(needed, " ") : "unknown: this machine shows no GPU");
}

/* pip indents what it passes on, and the shim's own refusal is the best diagnosis there is. */
static Problem *own_refusal(const char *log)
{
    Problem *problem = NULL;
    Strings lines = split(log, "\r\n");
    EACH (each, lines) {
        const char *line = trim(*each), *message = after_prefix(line, MESSAGE_PREFIX);
        if (message)
            problem = problem_new("%s", message);
        else if (problem && after_prefix(line, "fix:"))
            return problem_fix(problem, "%s", trim(after_prefix(line, "fix:")));
        else if (!matches_any(line, "[a-zA-Z]*:?*") || strcspn(line, ":") > strlen("PyTorch"))
            problem = NULL;
    }
    return NULL;
}

void examine_log(Exam *exam, const char *log)
{
    *exam = (Exam){0};
    Problem *refusal = own_refusal(log);
    if (refusal)
        found_error(exam, "log", refusal);
    Hints hints = hints_for(log);
    EACH (each, hints) {
        const Hint *hint = *each;
        Problem *problem = problem_detail(problem_new("%s", hint->cause), "log", "%s", hint->sign);
        if (same(hint->sign, NO_KERNEL_IMAGE)) {
            exam->machine = machine_detect(NULL);
            compare_targets(problem, log, &exam->machine);
        }
        found_error(exam, "log", problem_fix(problem, "%s", hint->fix));
    }
}
