#include "shim/speed/speed.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#define ID_FILE "--module_id_file_name"
#define MAKES_ID "--gen_module_id_file"

enum { LARGEST_TEXT = 1024 * MIB };

/* What a step takes for a file with torch/extension.h, with room for a package's own templates. */
static const uint64_t guesses[] = {
    [STEP_PREPROCESS] = 512ULL * MIB,
    [STEP_FRONT_END] = 2048ULL * MIB,
    [STEP_ASSEMBLE] = 1024ULL * MIB,
    [STEP_FINISH] = 2048ULL * MIB,
};

typedef struct {
    Step step;
    pid_t pid;
    bool is_done;
} Task;

typedef struct {
    const Plan *plan;
    const Method *method;
    VECTOR(Task) tasks;
} Work;

static const char *file_of(const Work *work, const Task *task, const char *what)
{
    return format("%s/%s-%d", work->plan->scratch, what, (int)(task - work->tasks.at));
}

static const char *log_of(const Plan *plan)
{
    return path_join(plan->scratch, "log");
}

static bool write_text(const char *path, const char *text)
{
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    return file >= 0 && write_all(file, text, strlen(text)) && close(file) == 0;
}

typedef struct {
    Child preprocessor;
    const char *output;
    Leanness leanness;
} Shortening;

static int preprocess_and_shorten(void *argument)
{
    const Shortening *job = argument;
    Outcome outcome = child_run(&job->preprocessor);
    if (!outcome.succeeded)
        exit_like(&outcome);
    const char *whole = file_text(job->output, LARGEST_TEXT);
    return !whole || !write_text(job->output, lean_text(whole, job->leanness));
}

/* Files of one directory tend to be alike. */
static const char *kind_of(const Work *work, const Step *step)
{
    const char *folder = path_parent(path_absolute(work->plan->source));
    EACH (place, work->method->places)
        folder = replace_all(folder, *place, before_any(path_name(*place), "_"));
    return digest(STRINGS(folder, format("%d %d", step->kind, work->method->leanness),
                          path_name(step->tool)));
}

/* In a process of its own. */
static bool perform(const Work *work, const Task *task)
{
    const Step *step = &task->step;
    int log = open(file_of(work, task, "log"), O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    Child child = {"/bin/sh", STRINGS("sh", "-c", CONCAT("exec ", step->line)), work->plan->changes,
                   .output = log, .errors = log};
    Claim claim = {work->method->budget, kind_of(work, step), guesses[step->kind]};
    Shortening job = {child, step->output, work->method->leanness};
    if (step->kind == STEP_PREPROCESS && job.leanness)
        child = (Child){
            .output = log, .errors = log, .function = preprocess_and_shorten, .argument = &job};
    return log > STDERR_FILENO && share_run(claim, child).succeeded;
}

/* Among the steps up to `last`, a later kind waits for all before it, but ptxas only for its own.
 */
static bool is_ready(const Work *work, const Task *task, StepKind last)
{
    if (task->is_done || task->pid || task->step.kind > last)
        return false;
    const char *line = task->step.line;
    return !FIND(other, work->tasks,
                 other < task && !other->is_done &&
                     (task->step.kind == STEP_FINISH ||
                      (other->step.output && strstr(line, other->step.output))));
}

/* At the first failure this process ends, and so do the other steps. */
static void run_up_to(Work *work, StepKind last)
{
    int most = work->method->most_at_once ? work->method->most_at_once : INT_MAX;
    for (int running = 0;; running--) {
        EACH (task, work->tasks) {
            if (running == most || !is_ready(work, task, last))
                continue;
            if ((task->pid = fork()) == 0)
                _exit(prctl(PR_SET_PDEATHSIG, SIGTERM) != 0 || !perform(work, task));
            if (task->pid < 0)
                _exit(1);
            running++;
        }
        if (!running)
            return;
        int status;
        pid_t pid = wait(&status);
        Task *ended = FIND(task, work->tasks, task->pid == pid);
        if (!ended || status != 0) {
            if (ended)
                rename(file_of(work, ended, "log"), log_of(work->plan));
            _exit(1);
        }
        *ended = (Task){ended->step, .is_done = true};
    }
}

static bool merge_dependencies(const Plan *plan)
{
    Set lines = {0};
    EACH (step, FILTER(each, plan->steps, each->kind == STEP_PREPROCESS)) {
        const char *rule = file_text(CONCAT(step->output, ".d"), LARGEST_TEXT);
        const char *sources = after_marker(rule, ": ");
        if (!sources)
            return false;
        set_add(&lines, slice(rule, (size_t)(sources - rule - 1)));
        EACH (line, split(replace_all(sources, "\\\n", "\n"), "\n"))
            if (*trim(*line))
                set_add(&lines, trim(*line));
    }
    return write_text(plan->dependencies, CONCAT(join(lines.items, " \\\n "), "\n"));
}

static const char *id_file_in(const char *line)
{
    return before_any(after_marker(line, ID_FILE " \""), "\"");
}

/*
 * The first front end names the module, and the others wait only to read that name. Here each
 * works it out for itself. Those that come to another name run again, as nvcc would run them.
 */
static void run_front_ends(Work *work)
{
    const char *shared = NULL;
    EACH (task, work->tasks) {
        const char *line = task->step.line, *file = id_file_in(line);
        shared = file ? file : shared;
        if (file && !strstr(line, MAKES_ID))
            task->step.line = replace_all(
                line, CONCAT(ID_FILE " \"", file, "\""),
                CONCAT(MAKES_ID " " ID_FILE " ", shell_word(file_of(work, task, "id"))));
    }
    run_up_to(work, STEP_ASSEMBLE);
    EACH (task, work->tasks) {
        const Step *asked = &work->plan->steps.at[task - work->tasks.at];
        const char *own = file_text(file_of(work, task, "id"), MIB);
        if (task->step.line == asked->line || (own && same(own, file_text(shared, MIB))))
            continue;
        *task = (Task){*asked};
        EACH (later, work->tasks)
            if (later > task && asked->output && strstr(later->step.line, asked->output))
                later->is_done = false;
    }
    run_up_to(work, STEP_ASSEMBLE);
}

/* Of the preprocessors, or of all the other steps. */
static const char *printed_by(const Work *work, bool preprocessors)
{
    Text text = {0};
    EACH (task, work->tasks) {
        const char *log = file_text(file_of(work, task, "log"), LARGEST_TEXT);
        if (log && (task->step.kind == STEP_PREPROCESS) == preprocessors)
            text_append(&text, log);
    }
    return text_string(text);
}

static int run_all(void *argument)
{
    Work *work = argument;
    const Plan *plan = work->plan;
    const char *later = path_join(plan->scratch, "later");
    run_up_to(work, STEP_PREPROCESS);
    if (plan->dependencies && !merge_dependencies(plan))
        return 1;
    if (!objects_take(plan, work->method, later)) {
        if (objects_recall(work->method))
            return 1;
        run_front_ends(work);
        run_up_to(work, STEP_FINISH);
        if (!write_text(later, printed_by(work, false)))
            return 1;
        objects_keep(plan, work->method, later);
    }
    return !write_text(log_of(plan), CONCAT(plan->warnings, printed_by(work, true),
                                            file_text(later, LARGEST_TEXT)));
}

Outcome steps_run(const Plan *plan, const Method *method, Text *log)
{
    Work work = {plan, method};
    EACH (step, plan->steps)
        PUSH(work.tasks, {*step});
    Outcome outcome = child_run(&(Child){.function = run_all, .argument = &work});
    const char *printed = file_text(log_of(plan), LARGEST_TEXT);
    text_append(log, printed ? printed : "");
    return outcome;
}
