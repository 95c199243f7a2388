#include "shim/call/call.h"

/* Whether the record's outputs may end in one binary with those of this call. */
static bool is_related(const Record *record, const char *directory)
{
    const Build *build = build_of_call();
    if (same(record->directory, directory))
        return true;
    if (build->is_loose)
        return *build->line && same(record->line, build->line) && !same(record->owner, build->id);
    return same(record->root, build->root) || path_within(record->directory, build->root);
}

/* Leaves out what this call is about to replace. */
static Strings other_files(const Call *call, Strings files)
{
    Set own = set_of(call->outputs.paths);
    /* sccache does not tell the shim its output. */
    const char *source = own.items.count ? NULL : command_cuda_source(call->command);
    return FILTER(file, set_of(files).items,
                  !set_has(&own, *file) && !(source && same(stem_of(source), stem_of(*file))));
}

/* Left to itself, a build whose own calls disagree would do so again. */
static const char *start_again(const Call *call, bool is_own)
{
    const char *release = version_text(call->context.selection.toolkit->version);
    return is_own ? build_under_run(CONCAT("--cuda ", release)) : build_again();
}

static Problem *would_mix(const char *id, const Call *call, const Record *record, Strings files)
{
    Problem *problem = problem_new(id, "this build would mix old objects with new ones: %s",
                                   decision_cause(&call->context, record));
    return problem_detail(problem, "old", "%s%s", files.at[0],
                          files.count > 1 ? format(" and %zu more", files.count - 1) : "");
}

static Problem *delete_first(const Call *call, const Record *record, Strings files, bool is_own)
{
    Problem *problem = would_mix("kept-objects", call, record, files);
    problem_detail(problem, "or",
                   "if they are for another program, build this one in a directory of its own");
    return problem_fix(problem, "rm %s && %s", shell_line(files), start_again(call, is_own));
}

/* Another project's objects count too, but that project has settings of its own. */
static Problem *check_inputs(const Call *call, Records records, const char *directory)
{
    Strings inputs = linked_files(call->command), old = {0};
    const Record *cause = NULL;
    EACH (each, records) {
        const Record *record = *each;
        Strings listed = FILTER(input, inputs,
                                path_within(*input, record->directory) &&
                                    (record_has(record, LISTED_OBJECT, *input) ||
                                     record_has(record, LISTED_OUTDATED, *input)));
        Changed least = is_related(record, directory) ? CHANGED_SETTINGS : CHANGED_TORCH;
        if (listed.count && decision_change(&call->context, record) >= least) {
            strings_extend(&old, listed);
            cause = record;
        }
    }
    return cause ? delete_first(call, cause, old, same(cause->owner, build_of_call()->id)) : NULL;
}

/* By PATH, g++ takes its toolkit from the door, whatever nvcc has been given. */
static bool reaches_unseen(const Context *context, const Record *record)
{
    const char *view = same(record->door, context->door) ? door_view(context->door) : NULL;
    if (*record->hides_all || decision_torch_differs(context, record))
        return true;
    return decision_change(context, record) == CHANGED_TOOLKIT &&
           !(view && same(version_text(view_release(view)), record->decision.release));
}

static Strings old_objects(const Call *call, Records outdated)
{
    Strings files = records_files(outdated, LISTED_OBJECT);
    strings_extend(&files, records_files(outdated, LISTED_OUTDATED));
    return other_files(call, files);
}

/* They may be prebuilt after all, so even the fix only moves them away. */
static Problem *check_unseen(const Call *call, Records outdated, const char *directory)
{
    const Record *cause = NULL;
    Strings files = {0};
    EACH (record, outdated)
        if (reaches_unseen(&call->context, *record))
            strings_extend(&files, unseen_suspects(cause = *record));
    bool is_rebuilt_in_place = FIND(record, outdated, same((*record)->directory, directory)) ||
                               FIND(file, files, same(path_parent(*file), directory));
    files = other_files(call, files);
    if (!is_rebuilt_in_place || !files.count || !cause)
        return NULL;
    Problem *problem = would_mix("unseen-objects", call, cause, files);
    problem_detail(problem, "why",
                   "these appeared during an earlier build, but not through the shim, which "
                   "therefore leaves them as they are");
    problem_detail(problem, "or",
                   "touch those that are prebuilt, or that use neither CUDA nor PyTorch");
    if (build_of_call()->is_loose)
        strings_extend(&files, old_objects(call, outdated));
    return problem_fix(problem, "mv --backup=numbered -t \"$(mktemp -d)\" %s && %s",
                       shell_line(files), build_again());
}

/* A script may not go by times, so back-dating is not enough for it. */
static Problem *settle_for_script(const Call *call, Records outdated, bool is_own)
{
    Strings files = old_objects(call, outdated);
    bool switches_on_purpose = is_own && call->context.selection.by >= BY_PIN;
    bool may_remove = build_of_call()->run || switches_on_purpose;
    if (FIND(file, files, !may_remove || unlink(*file) != 0))
        return delete_first(call, outdated.at[0], files, is_own);
    if (files.at)
        note(NOTICE,
             "removed the old objects in %s: %s; if the build then misses one, start it again",
             path_parent(files.at[0]), decision_cause(&call->context, outdated.at[0]));
    return NULL;
}

/* make and ninja have looked already, and would link what was only now found to be old. */
static Problem *settle_for_runner(const Call *call, Records outdated, bool is_own, Time until)
{
    const Context *context = &call->context;
    Strings files = outdated_mark(outdated, until, decision_cause(context, outdated.at[0]));
    strings_extend(&files, records_files(outdated, LISTED_WRITING));
    /* Something else, such as `pin`, may have marked them after it looked. */
    const Process *runner = build_of_call()->runner;
    runner = runner && running_fact(process_id(runner), FACT_MARKED) ? NULL : runner;
    EACH (record, runner ? outdated : (Records){0})
        EXTEND(files, FILTER(file, record_files(*record, LISTED_OUTDATED),
                             record_listed_at(*record, LISTED_OUTDATED, *file) >
                                 process_start_time(runner) + TICK));
    files = other_files(call, files);
    if (!files.count)
        return NULL;
    Problem *problem = would_mix("kept-objects", call, outdated.at[0], files);
    problem_detail(problem, "now", "they are marked out of date");
    return problem_fix(problem, "%s", start_again(call, is_own));
}

Problem *settle_conflicts(const Call *call, Records records, const char *directory)
{
    const Build *build = build_of_call();
    Records outdated =
        FILTER(record, records,
               is_related(*record, directory) && decision_change(&call->context, *record));
    bool is_own = FIND(record, outdated, same((*record)->owner, build->id));
    if (!outdated.at)
        return check_inputs(call, records, directory);

    /* What this very build has compiled past the shim is of the new decision. */
    Time until = build->owner && !is_own ? process_start_time(build->owner) : time_now();
    Problem *problem = build->is_loose ? NULL : settle_for_runner(call, outdated, is_own, until);
    unseen_collect(outdated, until);
    Problem *unseen = check_unseen(call, outdated, directory);
    problem = unseen ? unseen : problem ? problem : check_inputs(call, records, directory);
    if (!problem && build->is_loose && call->outputs.are_objects)
        problem = settle_for_script(call, outdated, is_own);
    return problem;
}
