#include "shim/context/contexts.h"

const char *context_root_on_path(void)
{
    const char *program = find_past_caches("nvcc");
    return program && program_kind(program) == PROGRAM_SHIM ? path_prefix(program) : NULL;
}

bool context_is_disabled(const Context *context)
{
    return settings_are(&context->settings, KEY_DISABLE, "1");
}

bool context_torch_builds(const Context *context)
{
    return context->torch && context->torch->cuda.major && context->torch->role != TORCH_NEARBY;
}

bool context_fits_torch(const Context *context)
{
    const Toolkit *toolkit = context->selection.toolkit;
    return toolkit && context->torch && context->torch->cuda.major == toolkit->version.major;
}

const char *context_lender(const Context *context)
{
    return context_fits_torch(context) ? path_real(torch_site(context->torch)) : NULL;
}

Problem *context_view(const Context *context, const char **view)
{
    const Selection *selection = &context->selection;
    if (selection->toolkit)
        return view_prepare(selection->toolkit, context_lender(context), view);
    Problem *problem = problem_new("no-toolkit", "no usable toolkit is behind %s",
                                   selection->program ? selection->program : "PATH");
    return problem_fix(problem, "nvcc-shim fetch 13 && nvcc-shim pin 13");
}

bool context_fetch(const Context *context, Strings what)
{
    bool is_granted =
        context->download == DOWNLOAD_NOW || (context->download != DOWNLOAD_NEVER &&
                                              settings_are(&context->settings, KEY_FETCH, "auto"));
    bool can_ask =
        context->download == DOWNLOAD_OFFER && isatty(STDIN_FILENO) && isatty(STDERR_FILENO);
    const char *program = own_program("nvcc-shim");
    program = program ? program : find_program("nvcc-shim");
    if (!program || (!is_granted && !can_ask))
        return false;
    Child child = {.words = STRINGS(program, "fetch", "--for-build", is_granted ? "--yes" : NULL),
                   .output = STDERR_FILENO};
    strings_extend(&child.words, what);
    Outcome outcome = child_run(&child);
    if (outcome.signal)
        exit_like(&(Outcome){.status = outcome.signal});
    return outcome.succeeded;
}

bool context_download(const Context *context, Version release, int gcc)
{
    Strings what = {0};
    if (context->torch && context->torch->cuda.major == release.major)
        what = STRINGS("--torch", context->torch->folder);
    strings_extend(&what,
                   gcc ? STRINGS("--gcc", format("%d", gcc)) : STRINGS(version_text(release)));
    return context_fetch(context, what);
}

/* After `make clean` too, but not for another project that has since taken the directory. */
static bool is_of_this_project(const Record *record)
{
    EACH (plan, split("GNUmakefile makefile Makefile build.ninja", " ")) {
        Time written = file_arrival(path_join(record->root, *plan));
        if (written && written <= strtoll(record->started, NULL, 10))
            return true;
    }
    return (!*record->is_tree && *record->line && same(record->line, build_of_call()->line)) ||
           record_files(record, LISTED_OBJECT).count;
}

/* Where one file of a Makefile has used PyTorch, the others need that PyTorch's toolkit too. */
static Torch *torch_of_record(Request request)
{
    const Build *build = build_of_call();
    const char *root =
        request.command && (build->runner || *build->line) ? build->root : request.directory;
    const Record *latest = NULL;
    EACH (record, root ? records_load() : (Records){0})
        if (same((*record)->root, root) && *(*record)->decision.torch &&
            (!latest || strverscmp((*record)->started, latest->started) > 0))
            latest = *record;
    return latest && is_of_this_project(latest) ? torch_at(latest->decision.torch, TORCH_NEARBY,
                                                           "another file of this build uses it")
                                                : NULL;
}

static const Torch *find_torch(Request request)
{
    Torch *torch = NULL;
    if (request.torch_folder)
        return torch_at(request.torch_folder, TORCH_LOADED, "being imported");
    if (request.python)
        torch = torch_of_python(request.python, TORCH_BUILDING);
    torch = torch ? torch : torch_of_build(request.command);
    if (!torch || (torch->role == TORCH_NEARBY && !torch->cuda.major)) {
        Torch *recorded = torch_of_record(request);
        torch = recorded ? recorded : torch;
    }
    if (torch && request.is_for_extension && torch->role == TORCH_NEARBY)
        torch->role = TORCH_BUILDING;
    return torch;
}

/* A site's wrapper may add flags, and is kept whatever chose its toolkit. */
static void keep_wrapper(Selection *selection)
{
    PathEntries entries = selection->by == BY_DEFAULT ? (PathEntries){0} : discover_on_path(1);
    if (entries.at && same(entries.at->nvcc, selection->toolkit->nvcc))
        selection->program = entries.at->program;
}

static bool must_borrow(const Context *context, const Command *command)
{
    const Toolkit *toolkit = context->selection.toolkit;
    return context_fits_torch(context) &&
           (command_has(command, OPTION_COMPILE) ? layout_missing_header(toolkit)
                                                 : layout_missing_part(toolkit)) &&
           is_folder(path_join(torch_site(context->torch), "nvidia"));
}

static Problem *settle_route(Context *context, const Command *command)
{
    Selection *selection = &context->selection;
    bool needs_view = layout_needs_view(selection->toolkit);
    if (needs_view)
        selection->program = selection->toolkit->nvcc;
    else
        keep_wrapper(selection);
    if (context->view || !(needs_view || must_borrow(context, command)))
        return NULL;
    const char *shown = context->door ? door_view(context->door) : NULL;
    if (shown && same(view_nvcc(shown), selection->toolkit->nvcc) &&
        !view_outlived(shown, selection->toolkit) &&
        same(view_lender(shown), context_lender(context))) {
        context->view = shown;
        return NULL;
    }
    return context_view(context, &context->view);
}

/* Checked when the build asks for nvcc's version or imports the builder, and with any refusal. */
static Problem *check_isolation(const Context *context, Request request, Problem *problem)
{
    bool is_early = request.torch_folder || (request.command && command_is_query(request.command));
    const Torch *outer =
        context_torch_builds(context) && (problem || is_early) ? installer_outer_torch() : NULL;
    if (!outer || same(outer->version, context->torch->version))
        return problem;
    if (problem)
        return isolated_from(outer, context->torch, problem);
    note_problem(isolated_from(outer, context->torch, NULL));
    return NULL;
}

static Problem *decide(Context *context, Request request)
{
    *context = (Context){.starts_build = request.starts_build, .download = request.download};
    if (request.root && is_door(request.root))
        context->door = request.root;
    else if (request.root && view_nvcc(request.root))
        context->view = request.root;
    context->came_by_view = context->view;
    context->torch = find_torch(request);
    Problem *problem = settings_load(&context->settings, process_start_folders(working_folder()));
    if (problem)
        return problem;
    if (context_is_disabled(context)) {
        context->selection = select_without_shim(
            context->view && !request.starts_build ? view_nvcc(context->view) : NULL);
        return NULL;
    }
    if (request.ignores_pin)
        context->settings.chosen[KEY_CUDA] = NULL;
    if (request.command)
        context->folders = cuda_folders_named(request.command, context->door);
    if (request.command && context->door && !context->folders.count &&
        door_is_makes_root(context->door))
        PUSH(context->folders, cuda_folder_of_door(context->door));

    SelectionInput input = {&context->settings,      context->torch,
                            context->door,           context->view,
                            request.command,         context->folders,
                            request.named,           request.starts_build,
                            request.reads_variables, .exact = request.download == DOWNLOAD_NOW};
    problem = check_isolation(context, request, select_toolkit(&input, &context->selection));
    const Toolkit *toolkit = context->selection.toolkit;
    if (request.starts_build)
        context->view = NULL;
    if (problem || !toolkit)
        return problem;
    note(DECISION, "%s", selection_text(&context->selection));
    if ((problem = settings_apply(&context->settings, toolkit->version)))
        return problem;
    return request.command && request.command->driver == DRIVER_NVCC
               ? settle_route(context, request.command)
               : NULL;
}

/* The release of which the build needs a download; none when it lacks nothing that one brings. */
static Version lacking_release(const Context *context, Request request, const Problem *problem)
{
    const char *view;
    if (problem) {
        bool takes_any = request.download == DOWNLOAD_NOW && same(problem->id, "no-toolkit") &&
                         settings_are(&context->settings, KEY_CUDA, "torch");
        if (same(problem->id, "isolated-build") &&
            !settings_are(&context->settings, KEY_FETCH, "auto"))
            return (Version){0};
        return context->selection.missing.major || !takes_any ? context->selection.missing
                                                              : (Version){13, ANY_MINOR};
    }
    if (request.starts_build && context_fits_torch(context) && context_torch_builds(context) &&
        *settings_value(&context->settings, KEY_CUDA) != '/' && !context_view(context, &view) &&
        view_missing_part(view))
        return context->selection.toolkit->version;
    return (Version){0};
}

Problem *context_resolve(Context *context, Request request)
{
    Problem *problem = decide(context, request);
    Version lacking = request.download == DOWNLOAD_NEVER
                          ? (Version){0}
                          : lacking_release(context, request, problem);
    if (!lacking.major || !context_download(context, lacking, 0))
        return problem;
    notes_take();
    return decide(context, request);
}
