#include "shim/context/contexts.h"

static bool wants_cuda(const Torch *torch)
{
    return torch && torch->cuda.major;
}

static bool is_building(const Torch *torch)
{
    return wants_cuda(torch) && torch->role != TORCH_NEARBY;
}

static const char *pin_of(const Settings *settings)
{
    return settings_are(settings, KEY_CUDA, "torch") ? NULL : settings_value(settings, KEY_CUDA);
}

static bool fits_pin(const Toolkit *toolkit, const char *pin)
{
    return !pin || (*pin == '/' ? same(discover_nvcc_at(pin), toolkit->nvcc)
                                : version_fits(toolkit->version, version_at(pin)));
}

Version wanted_release(const Settings *settings, const Torch *torch)
{
    Version pinned = version_at(pin_of(settings));
    bool torch_decides = wants_cuda(torch) && (!pinned.major || version_fits(torch->cuda, pinned));
    return torch_decides ? torch->cuda : pinned;
}

static Selection selected(Toolkit *toolkit, SelectedBy by, const char *reason)
{
    return toolkit && !toolkit->defect ? (Selection){toolkit, toolkit->nvcc, by, reason}
                                       : (Selection){0};
}

static Toolkit *toolkit_at(const char *path)
{
    const char *nvcc = path ? discover_nvcc_at(path) : NULL;
    return nvcc ? toolkit_open(nvcc) : NULL;
}

/* A call that names the door takes the door's toolkit, of all that are this release. */
static Toolkit *shown_by_door(const SelectionInput *input, Version release, const char *other_than)
{
    EACH (folder, input->folders) {
        const char *view = folder->is_door && version_compare(folder->version, release) == 0
                               ? door_view(folder->root)
                               : NULL;
        const char *nvcc = view ? view_nvcc(view) : NULL;
        Toolkit *toolkit = nvcc && !same(nvcc, other_than) ? toolkit_open(nvcc) : NULL;
        if (toolkit && !view_outlived(view, toolkit))
            return toolkit;
    }
    return NULL;
}

static Toolkit *best_for(const SelectionInput *input, Version release, bool exact, Toolkits *found)
{
    Toolkit *shown = shown_by_door(input, release, NULL);
    return shown ? shown
                 : match_toolkit(&(Requirement){release, exact, input->settings, input->torch},
                                 found);
}

static Problem *by_view(const SelectionInput *input, const char *view, Selection *selection)
{
    Toolkit *toolkit = toolkit_open(view_nvcc(view));
    Problem *problem = view_outlived(view, toolkit);
    if (problem)
        return problem;
    *selection = selected(toolkit, BY_BUILD, "the build was set up for it");
    if (fits_pin(toolkit, pin_of(input->settings)))
        return NULL;
    const char *pin = settings_cite(input->settings, KEY_CUDA);
    if (input->door) {
        note(NOTICE, "this build goes on with CUDA %s; %s applies from the next",
             version_text(toolkit->version), pin);
        return NULL;
    }
    problem =
        problem_new("pin-against-view", "this build was set up for CUDA %s, but the pin differs",
                    toolkit_title(toolkit));
    problem_detail(problem, "pin", "%s", pin);
    const char *option = CONCAT("--cuda ", shell_word(pin_of(input->settings)));
    return problem_fix(problem, "%s",
                       build_command().count ? build_under_run(option)
                                             : "eval \"$(nvcc-shim env)\"");
}

static Problem *by_pin(const SelectionInput *input, const char *pin, Selection *selection)
{
    const char *reason = settings_cite(input->settings, KEY_CUDA);
    if (*pin == '/') {
        Toolkit *toolkit = toolkit_at(pin);
        if ((*selection = selected(toolkit, BY_PIN, reason)).toolkit)
            return NULL;
        const Setting *setting = input->settings->chosen[KEY_CUDA];
        Problem *problem = problem_new("no-toolkit", "%s names no usable toolkit: %s", reason,
                                       toolkit ? toolkit->defect : "it has no real bin/nvcc");
        return setting->file ? problem_fix(problem, "nvcc-shim pin --file %s torch",
                                           shell_word(setting->file->path))
                             : problem_fix(problem, "unset %s", key_variable(setting->key));
    }
    /* Within a pinned major, PyTorch's minor is still the best. */
    Version wanted = wanted_release(input->settings, input->torch);
    bool is_exact = input->exact || version_at(pin).minor != ANY_MINOR;
    Toolkits found = {0};
    if ((*selection = selected(best_for(input, wanted, is_exact, &found), BY_PIN, reason)).toolkit)
        return NULL;
    selection->missing = wanted;
    return none_matches(CONCAT("the pin is ", reason), wanted, NULL, found);
}

static Problem *by_torch(const SelectionInput *input, Selection *selection)
{
    const Torch *torch = input->torch;
    bool is_ruled = settings_are(input->settings, KEY_MATCH, "exact");
    Toolkits found = {0};
    Toolkit *toolkit = best_for(input, torch->cuda, is_ruled || input->exact, &found);
    *selection =
        selected(toolkit, is_building(torch) ? BY_TORCH : BY_PREFERENCE,
                 CONCAT(torch_needs(torch), " (", torch->folder, ", ", torch->found_by, ")"));
    if (!toolkit) {
        selection->missing = torch->cuda;
        Problem *problem = none_matches(torch_needs(torch), torch->cuda, torch, found);
        return is_ruled ? problem_detail(problem, "rule", "%s",
                                         settings_cite(input->settings, KEY_MATCH))
                        : problem;
    }
    if (version_compare(toolkit->version, torch->cuda) != 0)
        note(NOTICE, "CUDA %s stands in: %s, which is not installed", toolkit_title(toolkit),
             torch_needs(torch));
    return NULL;
}

static Selection from_path(const PathEntry *entry)
{
    Toolkit *toolkit = toolkit_open(entry->nvcc);
    if (toolkit->defect)
        note(CANDIDATE, "%s on PATH: %s", entry->program, toolkit->defect);
    return (Selection){toolkit->defect ? NULL : toolkit, entry->program, BY_DEFAULT,
                       "it is the next nvcc on PATH"};
}

Selection select_without_shim(const char *nvcc)
{
    if (nvcc)
        return from_path(&(PathEntry){nvcc, nvcc});
    PathEntries entries = discover_on_path(1);
    return entries.at ? from_path(entries.at) : (Selection){0};
}

/* An nvcc with neither profile nor headers is someone's wrapper, and not a broken toolkit. */
static bool is_unknown_wrapper(const char *program)
{
    return !path_exists(CONCAT(program, ".profile")) && !toolkit_inspect(program)->version.major &&
           !path_exists(path_join(path_prefix(program), "nvvm"));
}

static Problem *by_default(const SelectionInput *input, Selection *selection)
{
    Strings names = split(input->reads_variables ? "CUDA_HOME CUDA_PATH CUDACXX" : NULL, " ");
    EACH (name, names)
        if ((*selection =
                 selected(toolkit_at(variable(*name)), BY_PREFERENCE, CONCAT(*name, " names it")))
                .toolkit)
            return NULL;
    Selection first = *selection = select_without_shim(NULL);
    if (first.toolkit || (first.program && is_unknown_wrapper(first.program)))
        return NULL;
    PathEntries entries = discover_on_path(SIZE_MAX);
    for (size_t i = 1; i < entries.count; i++)
        if ((*selection = from_path(&entries.at[i])).toolkit)
            return NULL;
    Toolkits found = {0};
    Toolkit *newest =
        match_toolkit(&(Requirement){.settings = input->settings, .torch = input->torch}, &found);
    *selection = newest ? selected(newest, BY_DEFAULT, "it is the newest installed") : first;
    if (selection->program)
        return NULL;
    selection->missing = wanted_release(input->settings, input->torch);
    return none_matches("a CUDA toolkit is needed", selection->missing, NULL, found);
}

static Problem *by_preference(const SelectionInput *input, Selection *selection)
{
    Problem *problem = wants_cuda(input->torch) ? by_torch(input, selection) : NULL;
    if (problem)
        note(DECISION, "%s; nothing shows that this call is for it", problem->what);
    problem = selection->toolkit ? NULL : by_default(input, selection);
    const Build *build = build_of_call();
    Strings used =
        running_facts(input->command && !build->is_loose ? build->id : NULL, FACT_PROGRAM);
    const char *first = FIRST(program, used, same(path_name(*program), "nvcc") ? *program : NULL);
    if (!problem && first && selection->toolkit && !same(first, selection->toolkit->nvcc) &&
        !toolkit_open(first)->defect)
        *selection =
            selected(toolkit_open(first), BY_PREFERENCE, "the build's first compile used it");
    return problem;
}

/* The command's own choice outranks a preference. */
static void follow_evidence(const SelectionInput *input, Configured configured,
                            Selection *selection)
{
    const CudaFolder *folder = input->folders.at;
    Version release = configured.folder ? configured.release
                      : folder          ? folder->version
                                        : (Version){0};
    if (!release.major ||
        (selection->toolkit && version_fits(selection->toolkit->version, release)))
        return;
    Toolkit *own = configured.folder || !folder
                       ? NULL
                       : toolkit_at(folder->is_door ? door_view(folder->root) : folder->root);
    if (!own || own->defect || !version_fits(own->version, release))
        own = best_for(input, release, true, &(Toolkits){0});
    if (own)
        *selection = selected(own, BY_EVIDENCE,
                              configured.folder ? CONCAT(configured.folder, " was set up for it")
                                                : CONCAT("the command names ", folder->path));
    else if (selection->by == BY_PREFERENCE && !configured.folder)
        by_default(input, selection);
}

/* The view that an earlier call, or the start of the build, decided on. */
static const char *decided_view(const SelectionInput *input)
{
    if (input->door)
        return !input->starts_build && !build_of_call()->is_loose && door_is_held(input->door)
                   ? door_view(input->door)
                   : NULL;
    if (!input->view || !input->starts_build)
        return input->view;
    const Toolkit *toolkit = toolkit_open(view_nvcc(input->view));
    const char *pin = pin_of(input->settings);
    bool is_outranked = input->named || !fits_pin(toolkit, pin) ||
                        view_outlived(input->view, toolkit) ||
                        (is_building(input->torch) && (!pin || input->exact));
    return is_outranked ? NULL : input->view;
}

static Problem *choose(const SelectionInput *input, Selection *selection)
{
    const char *view = decided_view(input), *pin = pin_of(input->settings);
    if (view)
        return by_view(input, view, selection);
    bool is_pinned_here = pin && !input->settings->chosen[KEY_CUDA]->file;
    if (!is_pinned_here &&
        (*selection = selected(toolkit_at(input->named), BY_NAME, "the command names it")).toolkit)
        return NULL;
    if (pin)
        return by_pin(input, pin, selection);
    return is_building(input->torch) ? by_torch(input, selection) : by_preference(input, selection);
}

/* JIT builds check nothing themselves, and a view hides the shim's own message from setup.py. */
static bool is_bound_to_torch(const SelectionInput *input)
{
    if (!wants_cuda(input->torch))
        return false;
    return input->torch->role == TORCH_INCLUDED ||
           (input->view && input->torch->role == TORCH_LOADED && build_is_starting());
}

static Problem *check_against_torch(const SelectionInput *input, const Selection *selection)
{
    const Torch *torch = input->torch;
    const Toolkit *toolkit = selection->toolkit;
    bool must_be_exact =
        !pin_of(input->settings) && settings_are(input->settings, KEY_MATCH, "exact");
    if (!is_bound_to_torch(input) ||
        (toolkit->version.major == torch->cuda.major &&
         (!must_be_exact || toolkit->version.minor == torch->cuda.minor)))
        return NULL;
    Selection better = {0};
    Problem *none_installed = by_torch(input, &better);
    if (none_installed && !pin_of(input->settings))
        return none_installed;
    return against_torch(torch, toolkit, selection->reason, input->settings, torch->cuda);
}

Problem *select_toolkit(const SelectionInput *input, Selection *selection)
{
    *selection = (Selection){0};
    Problem *problem = choose(input, selection);
    Configured configured = configured_for(input->command);
    /* Such a directory names its view for good, so starting the build again would not help. */
    if (problem && configured.folder &&
        matches_any(problem->id, "pin-against-view toolkit-changed"))
        return set_up_again(problem, configured);
    if (!problem && selection->by <= BY_PREFERENCE)
        follow_evidence(input, configured, selection);
    if (problem || !selection->toolkit)
        return problem;
    if (configured.folder && version_compare(configured.release, selection->toolkit->version) != 0)
        return against_configured(configured, selection->toolkit, selection->reason);
    Toolkit *twin = shown_by_door(input, selection->toolkit->version, selection->toolkit->nvcc);
    if (twin && fits_pin(twin, pin_of(input->settings)))
        *selection = selected(twin, selection->by, selection->reason);
    return check_against_torch(input, selection);
}

const char *selection_text(const Selection *selection)
{
    return CONCAT("CUDA ", toolkit_title(selection->toolkit), ": ", selection->reason);
}
