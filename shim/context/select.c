#include "shim/context/select.h"

#include "shim/base/path.h"
#include "shim/base/quote.h"
#include "shim/system/process.h"

#include <stdint.h>

static const char *torch_needs(const Torch *torch)
{
    return CONCAT("PyTorch ", torch->version, " needs CUDA ", version_text(torch->cuda));
}

static bool wants_cuda(const Torch *torch)
{
    return torch && torch->cuda.major;
}

static const char *pin_of(const Settings *settings)
{
    return settings_are(settings, KEY_CUDA, "torch") ? NULL : settings_value(settings, KEY_CUDA);
}

Version wanted_release(const Settings *settings, const Torch *torch)
{
    Version pinned = version_at(pin_of(settings));
    bool torch_decides = wants_cuda(torch) && (!pinned.major || version_fits(torch->cuda, pinned));
    return torch_decides ? torch->cuda : pinned;
}

static Selection selected(Toolkit *toolkit, SelectedBy by, const char *reason)
{
    return (Selection){toolkit, toolkit->nvcc, by, reason};
}

static Problem *none_matches(const char *wish, Version version, const Torch *torch, Toolkits found)
{
    Strings usable = {0};
    EACH (toolkit, found)
        if (!(*toolkit)->defect)
            strings_add_once(&usable, version_text((*toolkit)->version));
    Problem *problem = usable.count
                           ? problem_new("%s, but only %s %s installed", wish, join(usable, ", "),
                                         usable.count > 1 ? "are" : "is")
                           : problem_new("%s, but no toolkit is installed", wish);
    if (torch)
        problem_detail(problem, "PyTorch", "%s", torch->folder);
    EACH (each, found) {
        const Toolkit *toolkit = *each;
        if (toolkit->defect)
            problem_detail(problem, "skipped", "%s: %s", toolkit_title(toolkit), toolkit->defect);
        else
            problem_detail(problem, "found", "%s", toolkit_title(toolkit));
    }
    return problem_fix(problem, "nvcc-shim fetch %s", version.major ? version_text(version) : "13");
}

static Problem *by_view(const Request *request, Selection *selection)
{
    Toolkit *toolkit = toolkit_open(request->view_nvcc);
    if (toolkit->defect)
        return problem_fix(problem_new("this build was set up for the toolkit in %s, but %s",
                                       toolkit->root, toolkit->defect),
                           "eval \"$(nvcc-shim env)\", and delete the project's build folder");
    *selection = selected(toolkit, BY_VIEW, "the build was set up for it");
    const char *pin = pin_of(request->settings);
    if (!pin || (*pin == '/' ? same(discover_nvcc_at(pin), toolkit->nvcc)
                             : version_fits(toolkit->version, version_at(pin))))
        return NULL;
    Problem *problem = problem_new("this build was set up for CUDA %s, but the pin differs",
                                   toolkit_title(toolkit));
    problem_detail(problem, "pin", "%s", settings_cite(request->settings, KEY_CUDA));
    return problem_fix(problem,
                       "nvcc-shim run -- COMMAND, from the pinned folder; CMake also needs "
                       "a fresh build folder");
}

static Problem *by_pinned_path(const char *path, const char *reason, Selection *selection)
{
    const char *nvcc = discover_nvcc_at(path);
    Toolkit *toolkit = nvcc ? toolkit_open(nvcc) : NULL;
    if (!toolkit || toolkit->defect)
        return problem_fix(problem_new("%s names no usable toolkit: %s", reason,
                                       toolkit ? toolkit->defect : "it has no real bin/nvcc"),
                           "nvcc-shim list, then nvcc-shim pin VERSION");
    *selection = selected(toolkit, BY_PIN, reason);
    return NULL;
}

static Problem *by_pin(const Request *request, const char *pin, Selection *selection)
{
    const char *reason = settings_cite(request->settings, KEY_CUDA);
    if (*pin == '/')
        return by_pinned_path(pin, reason, selection);
    /* Within a pinned major, PyTorch's minor is still the best. */
    Wish wish = {wanted_release(request->settings, request->torch),
                 version_at(pin).minor != ANY_MINOR, request->settings, request->torch,
                 request->afresh};
    Toolkits found = {0};
    Toolkit *toolkit = match_toolkit(&wish, &found);
    if (toolkit) {
        *selection = selected(toolkit, BY_PIN, reason);
        return NULL;
    }
    selection->missing = wish.version;
    return none_matches(CONCAT("the pin is ", reason), wish.version, NULL, found);
}

static Problem *by_torch(const Request *request, Selection *selection)
{
    const Torch *torch = request->torch;
    Wish wish = {torch->cuda, settings_are(request->settings, KEY_MATCH, "exact"),
                 request->settings, torch, request->afresh};
    Toolkits found = {0};
    Toolkit *toolkit = match_toolkit(&wish, &found);
    if (!toolkit) {
        selection->missing = torch->cuda;
        Problem *problem = none_matches(torch_needs(torch), torch->cuda, torch, found);
        return wish.exact ? problem_detail(problem, "rule", "%s",
                                           settings_cite(request->settings, KEY_MATCH))
                          : problem;
    }
    *selection =
        selected(toolkit, BY_TORCH,
                 CONCAT(torch_needs(torch), " (", torch->folder, ", ", torch->found_by, ")"));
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

Selection select_without_shim(const char *view_nvcc)
{
    if (view_nvcc)
        return from_path(&(PathEntry){view_nvcc, view_nvcc});
    PathEntries entries = discover_on_path(1);
    return entries.at ? from_path(entries.at) : (Selection){0};
}

/* An nvcc with neither profile nor headers is someone's wrapper, and not a broken toolkit. */
static bool is_unknown_wrapper(const char *program)
{
    return !path_exists(CONCAT(program, ".profile")) && !toolkit_inspect(program)->version.major &&
           !path_exists(path_join(path_prefix(program), "nvvm"));
}

static Problem *by_default(const Request *request, Selection *selection)
{
    Selection first = *selection = select_without_shim(NULL);
    if (first.toolkit || (first.program && is_unknown_wrapper(first.program)))
        return NULL;
    PathEntries entries = discover_on_path(SIZE_MAX);
    for (size_t i = 1; i < entries.count; i++)
        if ((*selection = from_path(&entries.at[i])).toolkit)
            return NULL;
    Toolkits found = {0};
    Toolkit *newest =
        match_toolkit(&(Wish){.settings = request->settings, .torch = request->torch}, &found);
    *selection = newest ? selected(newest, BY_DEFAULT, "it is the newest installed") : first;
    if (selection->program)
        return NULL;
    selection->missing = wanted_release(request->settings, request->torch);
    return none_matches("nvcc was called", selection->missing, NULL, found);
}

/* JIT builds check nothing themselves, and a view hides the shim's own message from setup.py. */
static bool is_bound_to_torch(const Request *request, SelectedBy by)
{
    if (!wants_cuda(request->torch))
        return false;
    if (request->torch->role == TORCH_INCLUDED)
        return true;
    const Process *caller = by == BY_VIEW ? process_python_caller() : NULL;
    return caller && request->torch->role == TORCH_LOADED && process_is_build(caller);
}

static Problem *check_against_torch(const Request *request, const Selection *selection)
{
    const Torch *torch = request->torch;
    const Toolkit *toolkit = selection->toolkit;
    if (!toolkit || !is_bound_to_torch(request, selection->by))
        return NULL;
    bool must_be_exact =
        !pin_of(request->settings) && settings_are(request->settings, KEY_MATCH, "exact");
    if (toolkit->version.major == torch->cuda.major &&
        (!must_be_exact || toolkit->version.minor == torch->cuda.minor))
        return NULL;
    Selection better = {0};
    Problem *none_installed = by_torch(request, &better);
    if (none_installed && !pin_of(request->settings))
        return none_installed;
    Problem *problem =
        problem_new("%s, but this build uses %s", torch_needs(torch), toolkit_title(toolkit));
    problem_detail(problem, "PyTorch", "%s", torch->folder);
    const char *wanted = version_text(better.toolkit ? better.toolkit->version : torch->cuda);
    const Setting *pin = pin_of(request->settings) ? request->settings->chosen[KEY_CUDA] : NULL;
    problem_detail(problem, "why", "%s",
                   pin ? settings_cite(request->settings, KEY_CUDA) : selection->reason);
    if (pin && pin->file)
        return problem_fix(problem, "nvcc-shim pin --file %s %s", shell_word(pin->file->path),
                           wanted);
    return problem_fix(problem, "nvcc-shim run --cuda %s -- COMMAND", wanted);
}

Problem *select_toolkit(const Request *request, Selection *selection)
{
    *selection = (Selection){0};
    const char *pin = pin_of(request->settings);
    Problem *problem;
    if (request->view_nvcc)
        problem = by_view(request, selection);
    else if (pin)
        problem = by_pin(request, pin, selection);
    else if (!wants_cuda(request->torch))
        problem = by_default(request, selection);
    else if ((problem = by_torch(request, selection)) && request->torch->role == TORCH_NEARBY) {
        note(DECISION, "%s; nothing shows that this call is for it", problem->what);
        problem = by_default(request, selection);
    }
    return problem ? problem : check_against_torch(request, selection);
}

const char *selection_text(const Selection *selection)
{
    return CONCAT("CUDA ", toolkit_title(selection->toolkit), ": ", selection->reason);
}
