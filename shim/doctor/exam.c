/* The order of the checks: what `run` does, and then what a build does under it. */
#include "shim/doctor/checks.h"

/* The Python that imports the context's PyTorch, which need not be this shell's. */
static const char *python_of(const Exam *exam)
{
    const Torch *torch = exam->context.torch;
    const char *usual = exam->given_python ? exam->given_python : environment_python();
    const Torch *its = usual ? torch_of_python(usual, TORCH_NEARBY) : NULL;
    if (!torch || (its && same_file(its->folder, torch->folder)))
        return usual;
    return python_at(path_from(torch_site(torch), "../../.."));
}

/* With no compiler that suits, every compile fails. Other warnings leave the verdict alone. */
static void take_notes(Exam *exam)
{
    EACH (entry, notes_take()) {
        const Problem *problem = entry->problem;
        if (problem && !exam_finding(exam, problem->id))
            (matches_any(problem->id, "host-compiler glibc") ? found_error
                                                             : found_warning)(exam, problem);
        else if (!problem && entry->level == NOTICE)
            strings_add_once(&exam->notes, entry->text);
    }
}

static void enter_run(Exam *exam)
{
    const char *typed = variable(ARCH_LIST_VARIABLE);
    Environment environment;
    Problem *problem = environment_apply(&exam->context, &environment);
    if (problem) {
        found_error(exam, problem);
        return;
    }
    exam->root = environment.view;
    if (environment.bad_arch_list)
        found_error(exam, environment.bad_arch_list);
    if (!typed || same(typed, variable(ARCH_LIST_VARIABLE)))
        return;
    problem = problem_new(
        "arch-list",
        "PyTorch cannot read " ARCH_LIST_VARIABLE "=%s; only run and the hook repair it", typed);
    problem_detail(problem, "why",
                   "it takes compute capabilities with semicolons between them, and no quotes");
    found_warning(exam, problem_fix(problem, "export " ARCH_LIST_VARIABLE "=%s",
                                    shell_word(variable(ARCH_LIST_VARIABLE))));
}

static void try_building(Exam *exam)
{
    const char *place = state_path("cache/doctor");
    const char *scratch = place ? temporary_name(place) : NULL;
    if (!scratch || !make_folders(scratch)) {
        found_error(exam, state_problem("the test build"));
        return;
    }
    check_test_build(exam, scratch);
    check_hook(exam, scratch);
    remove_tree(scratch);
}

void examine(Exam *exam, Request request)
{
    *exam = (Exam){.given_python = request.python};
    request.starts_build = request.reads_variables = request.is_for_extension = true;
    Problem *problem = context_resolve(&exam->context, request);
    exam->python = python_of(exam);
    const Toolkit *selected = exam->context.selection.toolkit;
    exam->machine = machine_detect_afresh(selected ? selected->root : NULL);
    check_torch(exam);
    check_extensions(exam);
    check_toolkit(exam, problem);
    check_path_alone(exam);
    if (exam->toolkit && !context_is_disabled(&exam->context))
        enter_run(exam);
    else if (exam->toolkit)
        exam->root = exam->toolkit->root;
    take_notes(exam);
    if (exam->root)
        check_compilers(exam);
    take_notes(exam);
    check_gpus(exam);
    if (exam->root && !exam_has_error(exam))
        check_rewrite(exam);
    take_notes(exam);
    if (exam->root && !exam_has_error(exam))
        try_building(exam);
    EACH (obstacle, ROWS(exam->obstacles))
        if (exam_has_error(exam) && !*obstacle)
            *obstacle = "see the errors";
}
