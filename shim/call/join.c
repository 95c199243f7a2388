#include "shim/call/call.h"

/* The last moment before setuptools looks at its outputs. Any other probe changes nothing. */
static Problem *on_probe(const Call *call)
{
    const Context *context = &call->context;
    if (!build_is_starting())
        return NULL;
    decision_outdate(context, build_of_call()->root, true);
    bool asks_nvcc =
        call->command->driver == DRIVER_NVCC && command_has(call->command, OPTION_VERSION);
    return context->door && asks_nvcc && !door_is_held(context->door)
               ? door_show(context->door, context->selection.toolkit, context_lender(context))
               : NULL;
}

static bool names_door(const Context *context)
{
    return FIND(folder, context->folders, folder->is_door);
}

/* The search is slow, so a build makes it once for each environment that it activates. */
static const char *active_torch_id(void)
{
    const char *id = build_of_call()->id, *key = "";
    EACH (name, STRINGS("PATH", "PYTHONPATH", "VIRTUAL_ENV", "CONDA_PREFIX"))
        key = digest(STRINGS(key, variable(*name)));
    const char *folder = FIRST(fact, running_facts(id, FACT_TORCH), after_prefix(*fact, key));
    if (!folder) {
        const Torch *torch = torch_of_build(NULL);
        running_add(id, FACT_TORCH, STRINGS(CONCAT(key, folder = torch ? torch->folder : "")));
    }
    return *folder ? torch_id(folder) : "";
}

static Record new_record(const Context *context, const char *directory, Decision decision)
{
    const Build *build = build_of_call();
    const char *origin = build->python ? process_link(build->python, "cwd") : NULL;
    Record record = record_of(directory, build->root, decision);
    record.start = path_absolute(".");
    record.origin = origin ? origin : "";
    record.door = context->door ? context->door : "";
    record.names_door = names_door(context) ? YES : "";
    record.is_tree = build->is_loose ? "" : YES;
    record.active_torch = *decision.torch ? active_torch_id() : "";
    record.owner = build->id ? build->id : "";
    record.line = build->line;
    Time start = build->owner ? process_start_time(build->owner) : time_now();
    record.started = format("%lld", start + TICK);
    record.watched_since = *decision.release ? format("%lld", start) : "";
    return record;
}

static Record *open_record(Record fields)
{
    Record *record = NEW(Record);
    *record = fields;
    const Record *stored = record_stored(record);
    if (stored && *stored->watched_since)
        record->watched_since = stored->watched_since;
    if (!stored || !same(stored->owner, record->owner) ||
        !same(stored->watched_since, record->watched_since))
        record_store(record);
    return record;
}

/* The build ends here, but its g++ may have compiled with this PyTorch and what the root showed. */
static void note_refusal(const Context *context, const char *directory)
{
    const char *door = context->door, *view = !door                          ? context->view
                                              : door_moved_under_build(door) ? NULL
                                                                             : door_view(door);
    const char *release = view ? version_text(view_release(view)) : UNKNOWN_PART;
    open_record(new_record(context, directory, decision_of_root(context, release)));
}

/* So that `remove` leaves them, and the build's later calls follow its first. */
static void note_programs(const Call *call)
{
    const Build *build = build_of_call();
    const char *id = build->is_loose && !*build->line ? process_own_id() : build->id;
    bool is_nvcc = call->command->driver == DRIVER_NVCC;
    Strings programs = STRINGS(is_nvcc ? call->context.selection.toolkit->nvcc : call->compiler);
    strings_extend(&programs, command_values(call->command, OPTION_HOST_COMPILER));
    running_add(id, FACT_PROGRAM, programs);
}

static bool is_dry_run(const Command *command)
{
    const Argument *trace = command_last(command, OPTION_TRACE);
    return trace && same(trace->flag.option->long_name, "dryrun");
}

/* C++ that names only some other toolkit belongs to a build that brings its own. */
static bool uses_toolkit(const Call *call)
{
    const Context *context = &call->context;
    return call->command->driver == DRIVER_NVCC ||
           (context->torch && context->torch->role == TORCH_INCLUDED) ||
           FIND(folder, cuda_folders_named(call->command, context->door),
                version_fits(context->selection.toolkit->version, folder->version));
}

static Problem *enter_record(Call *call, const char *directory, bool hides_all)
{
    const Context *context = &call->context;
    Record fields = new_record(context, directory,
                               decision_of(context, call->command->driver, uses_toolkit(call)));
    fields.hides_all = hides_all ? YES : "";
    EACH (input, command_values(call->command, OPTION_INPUT))
        if (call->outputs.are_objects && path_exists(*input) && file_time(*input) <= SECOND)
            fields.is_dateless = YES;
    int lock;
    Records records = records_open(&lock);
    /* A refused compile has a record too, so that the next try knows what this one needed. */
    const Record *record = open_record(fields);
    Problem *problem = settle_conflicts(call, records, directory);
    EACH (word, call->command->original)
        if (after_prefix(*word, "-DTORCH_EXTENSION_NAME="))
            record_list(record, LISTED_MODULE, after_marker(*word, "="));
    if (!problem)
        outputs_claim(&call->outputs, record);
    close(lock);
    return problem;
}

Problem *call_join_build(Call *call, Problem *problem)
{
    const Context *context = &call->context;
    const Toolkit *toolkit = context->selection.toolkit;
    if (command_is_query(call->command))
        return problem || !toolkit ? problem : on_probe(call);
    if (context_is_disabled(context) || (!toolkit && !problem))
        return problem;

    call->outputs = outputs_of(call->command);
    Strings paths = call->outputs.paths;
    const char *directory = paths.at ? path_parent(paths.at[0]) : path_absolute(".");
    if (!problem && names_door(context) && !door_is_held(context->door))
        problem = door_enter(context->door, toolkit, context_lender(context));
    if (problem && (names_door(context) || context->view) && !is_in_temporary(directory))
        note_refusal(context, directory);
    if (problem || is_in_temporary(directory))
        return problem;
    note_programs(call);

    /* sccache shows the shim no more than this, and writes the output by itself. */
    bool hides_all = sccache_hashes_output(call->command->original);
    bool stands_alone = build_of_call()->is_loose && !call->outputs.are_objects &&
                        !linked_files(call->command).count;
    return hides_all || (paths.at && !stands_alone && !is_dry_run(call->command))
               ? enter_record(call, directory, hides_all)
               : NULL;
}

void run_join_build(const Context *context, const char *directory, bool is_tree)
{
    const char *run = build_of_call()->run;
    Record fields = new_record(context, directory, decision_of(context, DRIVER_NVCC, true));
    running_add(run, FACT_HOST, STRINGS(fields.decision.host));
    running_add(run, FACT_PROGRAM, STRINGS(context->selection.toolkit->nvcc));
    decision_outdate(context, directory, is_tree);

    /* A Makefile's own g++ may be all that this build starts. */
    int lock;
    records_open(&lock);
    fields.root = directory;
    fields.is_of_run = YES;
    fields.is_tree = is_tree ? YES : "";
    open_record(fields);
    close(lock);
}

void run_leave_build(void)
{
    int lock;
    Records own = FILTER(record, records_open(&lock),
                         same((*record)->line, build_of_call()->line) && *(*record)->watched_since);
    const Time end = time_now();
    unseen_collect(own, end);
    /* A later make may start nothing but g++, so the watch goes on where there are outputs. */
    EACH (record, own)
        if (!record_prune(*record)) {
            (*record)->watched_since = format("%lld", end - TICK);
            record_store(*record);
        }
    close(lock);
}
