#include "shim/context/contexts.h"

#define CXX_MARK "c++ "

const char *settings_digest(const Settings *settings, Driver driver)
{
    Strings parts = {0};
    for (KeyId key = 0; key < KEY_COUNT; key++)
        if (keys[key].changes_code && !key_repeats(&keys[key]) && driver == DRIVER_NVCC)
            PUSH(parts, settings_value(settings, key));
    /* Stored records have this word here, from when `headers` could change the code. */
    if (driver == DRIVER_NVCC)
        PUSH(parts, "keep");
    SettingList lists[] = {settings->add, settings->remove, settings->cxx_add,
                           settings->cxx_remove};
    EACH (list, ROWS(lists))
        EACH (setting, *list)
            if (driver == DRIVER_NVCC || setting->key->driver == driver)
                strings_extend(&parts, STRINGS(setting->key->name, digest(setting->words)));
    if (driver == DRIVER_NVCC && settings_are(settings, KEY_ARCH, "native")) {
        Machine machine = machine_detect(NULL);
        PUSH(parts, archs_text(machine_archs(&machine), " "));
    }
    return CONCAT(driver == DRIVER_CXX ? CXX_MARK : "", digest(parts));
}

static const char *variables_digest(void)
{
    Strings parts = {0};
    for (const Key *key = keys; key < keys + KEY_COUNT; key++)
        if (key->changes_code && variable(key_variable(key)))
            strings_extend(&parts, STRINGS(key->name, variable(key_variable(key))));
    return digest(parts);
}

/* A Makefile may export a CXX of its own, which `run` cannot know of before it starts. */
static const char *host_compilers(void)
{
    static const char *found;
    found = found ? found : running_fact(build_of_call()->run, FACT_HOST);
    if (!found)
        found =
            CONCAT(compilers_release("CXX", "c++"), ", ", compilers_release("NVCC_CCBIN", "gcc"));
    return found;
}

const char *torch_id(const char *directory)
{
    return digest(STRINGS(file_text(path_join(directory, "version.py"), MIB)));
}

Decision decision_of_root(const Context *context, const char *release)
{
    const char *torch =
        context->torch && context->torch->role == TORCH_INCLUDED ? context->torch->folder : "";
    return (Decision){release,      torch,        *torch ? torch_id(torch) : "",
                      UNKNOWN_PART, UNKNOWN_PART, UNKNOWN_PART};
}

Decision decision_of(const Context *context, Driver driver, bool uses_cuda)
{
    Decision decision = decision_of_root(
        context, uses_cuda ? version_text(context->selection.toolkit->version) : "");
    decision.host = host_compilers();
    decision.settings = settings_digest(&context->settings, driver);
    decision.variables = variables_digest();
    return decision;
}

const char *decision_key(const Context *context)
{
    const Toolkit *toolkit = context->selection.toolkit;
    Machine machine = machine_detect(toolkit->root);
    const char *targets = variable(ARCH_LIST_VARIABLE);
    /* These decide whether a package builds its CUDA half at all, or for which GPUs. */
    const char *switches = gpus_are_turned_off() ? "hidden" : "";
    EACH (name, STRINGS("FORCE_CUDA", "FORCE_ONLY_CPU", "CUDAARCHS"))
        switches = digest(STRINGS(switches, variable(*name)));
    return digest(STRINGS(version_text(toolkit->version),
                          context->torch ? torch_id(context->torch->folder) : "",
                          compilers_release("CXX", "c++"), compilers_release("NVCC_CCBIN", "gcc"),
                          settings_digest(&context->settings, DRIVER_NVCC),
                          targets ? targets : archs_text(machine_archs(&machine), " "), switches));
}

/* Each directory of a build may have a .nvccrc of its own, so this reads the record's. */
static bool settings_differ(const Context *context, const Record *record)
{
    Settings settings = context->settings;
    bool lacks_python = *record->origin && !build_of_call()->python;
    Strings starts = lacks_python ? STRINGS(record->start, record->origin)
                                  : process_start_folders(record->start);
    if (!same(record->start, working_folder()) &&
        (settings_load(&settings, starts) ||
         settings_apply(&settings, context->selection.toolkit->version)))
        return true;
    const char *old = record->decision.settings;
    Driver driver = after_prefix(old, CXX_MARK) ? DRIVER_CXX : DRIVER_NVCC;
    return !same(same(old, UNKNOWN_PART) ? settings_digest(&(Settings){0}, driver) : old,
                 settings_digest(&settings, driver));
}

bool decision_torch_differs(const Context *context, const Record *record)
{
    const Torch *torch = context->torch;
    const Decision *old = &record->decision;
    /* One that is merely installed matters only if it was not the active one at that time too. */
    bool counts = torch && (torch->role != TORCH_NEARBY ||
                            !same(record->active_torch, torch_id(torch->folder)));
    /* Format 2 did not store which it was, so one that was installed since is another. */
    if (same(old->torch_id, UNKNOWN_PART))
        return counts && file_arrival(path_join(torch->folder, "version.py")) >
                             strtoll(record->started, NULL, 10);
    return *old->torch && !same(old->torch_id, torch_id(counts ? torch->folder : old->torch));
}

Changed decision_change(const Context *context, const Record *record)
{
    const Decision *old = &record->decision;
    if (*old->release && !same(old->release, version_text(context->selection.toolkit->version)))
        return CHANGED_TOOLKIT;
    if (decision_torch_differs(context, record))
        return CHANGED_TORCH;
    /* A build may give one of its own files other variables. */
    bool is_own = same(record->owner, build_of_call()->id);
    if (is_own && !same(old->variables, variables_digest()))
        return UNCHANGED;
    if (!is_own && !same(old->host, UNKNOWN_PART) && !same(old->host, host_compilers()))
        return CHANGED_HOST;
    return settings_differ(context, record) ? CHANGED_SETTINGS : UNCHANGED;
}

const char *decision_cause(const Context *context, const Record *record)
{
    switch (decision_change(context, record)) {
    case CHANGED_TOOLKIT:
        return format("CUDA %s now takes the place of %s",
                      version_text(context->selection.toolkit->version),
                      same(record->decision.release, UNKNOWN_PART) ? "another toolkit"
                                                                   : record->decision.release);
    case CHANGED_TORCH:
        return "PyTorch has changed";
    case CHANGED_HOST:
        return "the host compiler has changed";
    default:
        return "a setting that changes code has changed";
    }
}

/* PyTorch keeps the JIT builds for each CUDA release apart, in directories such as py312_cu126. */
static bool is_for_another_torch(const Context *context, const Record *record)
{
    Version cuda = context->torch ? context->torch->cuda : (Version){0};
    return matches_any(record->directory, "*/py3*_cu[0-9]*/*") &&
           !strstr(record->directory, format("_cu%d%d/", cuda.major, cuda.minor));
}

void decision_outdate(const Context *context, const char *directory, bool below)
{
    int lock;
    const char *line =
        context->starts_build && *build_of_call()->line ? build_of_call()->line : NULL;
    Records outdated = {0};
    EACH (each, records_open(&lock)) {
        Record *record = *each;
        bool is_here = same(record->root, directory) || same(record->origin, directory) ||
                       (below && path_within(record->directory, directory));
        if ((is_here || same(record->line, line)) && !is_for_another_torch(context, record) &&
            decision_change(context, record))
            PUSH(outdated, record);
    }
    if (outdated.at)
        outdated_mark(outdated, time_now(), decision_cause(context, outdated.at[0]));
    /* A script may ask only whether an object exists. */
    Records of_script =
        FILTER(record, outdated, same((*record)->line, line) && !*(*record)->is_tree);
    EACH (object, records_files(of_script, LISTED_OUTDATED))
        unlink(*object);
    close(lock);
}
