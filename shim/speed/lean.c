#include "shim/speed/speed.h"

enum { LARGEST_SOURCE = 16 * MIB };

/*
 * In these patterns `a::` is a name that is used as a scope, and `torch::a` one that is used with
 * that scope, and `a(` one that is called. A part that is missing mostly causes an error. But
 * `torch::a` silently becomes `at::a` where both exist, so every such name of a dropped part must
 * stand here.
 */
#define WANTS_WHOLE                                                                                \
    "PYBIND11_* pybind11 py:: python:: THP* torch::python "                                        \
    "nn:: optim:: autograd:: jit:: serialize:: fft:: special:: nested:: linalg:: profiler:: "      \
    "torch::nn torch::optim torch::autograd torch::jit torch::serialize torch::fft "               \
    "torch::special torch::nested torch::linalg torch::profiler torch::data torch::utils "         \
    "torch::detail torch::impl torch::save torch::load torch::init torch::*Error "                 \
    "OrderedDict ExpandingArray RecordFunction*"
#define WANTS_DISPATCHER                                                                           \
    "TORCH_LIBRARY* TORCH_FN TORCH_SELECTIVE_* Library CppFunction Dispatcher RegisterOperators "  \
    "*OperatorHandle *Schema class_ torch::schema torch::dispatch"
#define WANTS_VALUES                                                                               \
    "IValue* List Dict *ListRef *TypePtr namedinference indexing TensorIndex index( index_out "    \
    "*index_put* cat cat_out"

/* The interpreter's values, whose templates take a third of what is left. */
#define VALUES "ATen/core/ivalue.h"

typedef struct {
    const char *header, *parts;
    const char *kept_by; /* names that keep these parts */
    const char *instead; /* cheap headers that they bring, and that stay */
    bool leads_to_values;
} Cut;

#define OPERATORS "ATen/ops/"
#define API PYTORCH_API "/"

static const Cut cuts[] = {
    {"torch/extension.h", "torch/python.h", "", "torch/csrc/python_headers.h version"},
    {API "torch/all.h",
     "torch/autograd.h torch/data.h torch/fft.h torch/jit.h torch/linalg.h torch/nested.h "
     "torch/nn.h torch/optim.h torch/serialize.h torch/special.h torch/utils.h",
     "", "ATen/Parallel.h iostream list queue stack thread"},
    {API "torch/types.h", "torch/library.h ATen/core/dispatch/Dispatcher.h", WANTS_DISPATCHER},
    {"ATen/Functions.h", OPERATORS "*", ""},
    {"ATen/NativeFunctions.h", OPERATORS "*", "native"},
    {"ATen/ATen.h", VALUES " ATen/core/jit_type.h ATen/TensorIndexing.h", WANTS_VALUES,
     "ATen/ExpandUtils.h c10/core/Event.h c10/core/StreamGuard.h c10/util/Logging.h "
     "c10/util/hash.h condition_variable sstream unordered_set",
     .leads_to_values = true},
    {"ATen/DeviceGuard.h", "ATen/core/IListRef.h", WANTS_VALUES, .leads_to_values = true},
    {"torch/csrc/autograd/variable.h", "ATen/NamedTensorUtils.h", WANTS_VALUES,
     .leads_to_values = true},
};

typedef struct {
    Strings folders; /* in which includes are looked for */
    Strings unread;  /* those of the toolkit and of Python, which know nothing of PyTorch */
    const char *pytorch;
    Set own_files, pytorch_files; /* which grow while they are read */
    Set includes;                 /* the #include lines of the former, each with its directory */
    Set names;                    /* in the source and its own headers */
    Set operators;                /* that these, or the kept headers of PyTorch, may call */
    Set natives;                  /* the same in at::native, which only the latter do */
    Strings dropped;              /* paths */
    const char *why_whole;
    bool keeps_values;
} Survey;

static const char *first_name_like(const Survey *survey, const char *patterns)
{
    return FIRST(name, survey->names.items, matches_any(*name, patterns) ? *name : NULL);
}

/* ops/add.h also declares add_ and add_out, and ops/and.h declares __and__ and __iand__. */
static void add_operators(Set *operators, const char *name)
{
    if (after_prefix(name, "__")) {
        name += 2;
        if (*name == 'i')
            set_add(operators, slice(name + 1, strcspn(name + 1, "_")));
    }
    for (const char *end = strchr(name, '_'); end; end = strchr(end + 1, '_'))
        set_add(operators, slice(name, (size_t)(end - name)));
    set_add(operators, name);
}

/* As the compiler finds it: after a link to a directory, .. leads to the parent of its target. */
static const char *resolved(const char *directory, const char *name)
{
    const char *plain = path_from(directory, name);
    const char *spelt = *name == '/' ? name : path_join(directory, name);
    return strstr(name, "..") && !same_file(path_parent(plain), path_parent(spelt))
               ? in_real_directory(spelt)
               : plain;
}

/* NULL for a header that is not to be read. `beside` is where a quoted name is looked for first. */
static const char *find_header(const Survey *survey, const char *name, const char *beside)
{
    if (beside && path_exists(resolved(beside, name)))
        return resolved(beside, name);
    EACH (folder, survey->folders) {
        const char *path = resolved(*folder, name);
        if (path_exists(path))
            return !path_within(path, survey->pytorch) &&
                           FIND(unread, survey->unread, path_within(path, *unread))
                       ? NULL
                       : path;
    }
    return NULL;
}

static const char *included_by(const Survey *survey, const Finding *found, const char *file)
{
    if (found->kind != FOUND_INCLUDE && found->kind != FOUND_QUOTED_INCLUDE)
        return NULL;
    return find_header(survey, slice(found->start, found->size),
                       found->kind == FOUND_QUOTED_INCLUDE ? path_parent(file) : NULL);
}

static void add_file(Survey *survey, const char *path)
{
    if (path && path_within(path, survey->pytorch))
        set_add(&survey->pytorch_files, path);
    else if (path) /* links can give one file endless names */
        set_add(&survey->own_files, in_real_directory(path));
}

static const char *text_of(Survey *survey, const char *path)
{
    File file;
    if (file_read(path, LARGEST_SOURCE, &file) && strlen(file.text) == file.size)
        return file.text;
    if (!is_folder(path))
        survey->why_whole = CONCAT(path, " cannot be read as text");
    return "";
}

static const char *scope_of(const Finding *found)
{
    return found->scope ? slice(found->scope, identifier_size(found->scope)) : "";
}

/* Headers that all include each other would otherwise be looked up once for every pair. */
static bool is_new_include(Survey *survey, const Finding *found, const char *file)
{
    char key[2 * PATH_MAX];
    if (found->kind != FOUND_INCLUDE && found->kind != FOUND_QUOTED_INCLUDE)
        return false;
    snprintf(key, sizeof key, "%.*s\n%.*s", (int)(strrchr(file, '/') - file), file,
             (int)found->size + 1, found->start - 1);
    return !set_has(&survey->includes, key) && set_add(&survey->includes, CONCAT(key));
}

static void read_own(Survey *survey, const char *path, const char *text)
{
    for (Finding found = {0}; scan_next(&text, &found);) {
        if (is_new_include(survey, &found, path))
            add_file(survey, included_by(survey, &found, path));
        if (found.kind == FOUND_COMPUTED_INCLUDE)
            survey->why_whole = CONCAT("a macro names a header in ", path);
        if (found.kind != FOUND_NAME)
            continue;
        const char *name = slice(found.start, found.size), *scope = scope_of(&found);
        if (!set_has(&survey->names, name))
            add_operators(&survey->operators, name);
        set_add(&survey->names, name);
        if (*scope)
            set_add(&survey->names, CONCAT(scope, "::"));
        if (text[strspn(text, " ")] == '(')
            set_add(&survey->names, CONCAT(name, "("));
        if (same(scope, "torch"))
            set_add(&survey->names, CONCAT("torch::", name));
    }
}

static const char *name_in_pytorch(const Survey *survey, const char *path)
{
    return path + strlen(survey->pytorch) + 1;
}

static const Cut *cut_for(const Survey *survey, const char *path)
{
    for (const Cut *cut = cuts; cut < cuts + LENGTH(cuts); cut++)
        if (same(name_in_pytorch(survey, path), cut->header) &&
            !(cut->leads_to_values && survey->keeps_values))
            return first_name_like(survey, cut->kept_by) ? NULL : cut;
    return NULL;
}

/* The included name, if this is a part that the cut may drop. */
static const char *part_in(const Cut *cut, const Finding *found)
{
    const char *name =
        cut && found->kind == FOUND_INCLUDE ? slice(found->start, found->size) : NULL;
    return name && matches_any(name, cut->parts) ? name : NULL;
}

static void read_kept(Survey *survey, const char *path)
{
    const Cut *cut = cut_for(survey, path);
    const char *text = text_of(survey, path);
    bool is_native = after_prefix(name_in_pytorch(survey, path), "ATen/native/");
    EACH (name, split(cut ? cut->instead : NULL, " "))
        add_file(survey, find_header(survey, *name, NULL));
    for (Finding found = {0}; scan_next(&text, &found);) {
        const char *part = part_in(cut, &found);
        if (part && !after_prefix(part, OPERATORS))
            PUSH(survey->dropped, included_by(survey, &found, path));
        else if (!part)
            add_file(survey, included_by(survey, &found, path));
        if (found.scope && matches_any(scope_of(&found), "at torch symint"))
            add_operators(&survey->operators, slice(found.start, found.size));
        if (found.scope ? same(scope_of(&found), "native") : is_native && found.kind == FOUND_NAME)
            add_operators(&survey->natives, slice(found.start, found.size));
    }
}

/* An #ifdef would silently go the other way. */
static void read_dropped(Survey *survey, const char *path)
{
    const char *text = text_of(survey, path);
    for (Finding found = {0}; scan_next(&text, &found);) {
        add_file(survey, included_by(survey, &found, path));
        if (found.kind == FOUND_DEFINITION &&
            set_has(&survey->names, slice(found.start, found.size)))
            survey->why_whole = CONCAT("it names ", slice(found.start, found.size));
    }
}

static bool is_called(const Survey *survey, const char *part)
{
    const char *name = after_prefix(part, OPERATORS);
    if (!name || !ends_with(name, ".h"))
        return false;
    bool is_native = ends_with(name, "_native.h");
    return set_has(is_native ? &survey->natives : &survey->operators,
                   slice(name, strlen(name) - strlen(is_native ? "_native.h" : ".h")));
}

static const char *lean_text(const Survey *survey, const Cut *cut, const char *text)
{
    Text lean = {0};
    const char *copied = text;
    Strings instead = split(cut->instead, " ");
    for (Finding found = {0}; scan_next(&text, &found);) {
        const char *part = part_in(cut, &found);
        if (!part || is_called(survey, part))
            continue;
        const char *directive = memrchr(copied, '#', (size_t)(found.start - copied));
        text_add(&lean, copied, (size_t)(directive - copied));
        EACH (name, instead)
            text_append(&lean,
                        format("#if __has_include(<%s>)\n#include <%s>\n#endif\n", *name, *name));
        instead.count = 0;
        copied = text + (*text == '>');
    }
    text_append(&lean, copied);
    /* DeviceGuard.h needs its list for one overload, which took the plain kind before 1.13. */
    return cut->leads_to_values ? replace_all(text_string(lean), "(ITensorListRef ", "(TensorList ")
                                : text_string(lean);
}

static void find_folders(Survey *survey, const Command *command)
{
    Strings folders = command_include_folders(command);
    strings_extend(&folders, split(variable("CPATH"), ":"));
    strings_extend(&folders, split(variable("CPLUS_INCLUDE_PATH"), ":"));
    EACH (named, folders) {
        const char *folder = path_parent(resolved(path_absolute("."), path_join(*named, "any")));
        strings_add_once(&survey->folders, folder);
        if (!survey->pytorch && path_exists(path_join(folder, "ATen/Functions.h")))
            survey->pytorch = folder;
        else if (path_exists(path_join(folder, "cuda_runtime_api.h")) ||
                 path_exists(path_join(folder, "Python.h")))
            PUSH(survey->unread, folder);
    }
}

static void read_command(Survey *survey, const Command *command)
{
    set_add(&survey->own_files, resolved(path_absolute("."), command_cuda_source(command)));
    EACH_ARGUMENT (argument, command) {
        const char *value = argument->flag.value;
        if (value && argument->flag.option->kind == OPTION_DEFINE)
            read_own(survey, "/", after_marker(CONCAT(value, "="), "="));
        Strings forced =
            split(argument->flag.option->kind == OPTION_PRE_INCLUDE ? value : NULL, ",\"");
        EACH (name, forced)
            add_file(survey, find_header(survey, *name, path_absolute(".")));
    }
}

static Lean survey_source(Survey *survey, const Command *command)
{
    Lean lean = {0};
    read_command(survey, command);
    for (size_t i = 0; i < survey->own_files.items.count; i++) {
        const char *path = survey->own_files.items.at[i];
        const char *text = replace_all(text_of(survey, path), "\\\r\n", "");
        read_own(survey, path, replace_all(text, "\\\n", ""));
    }
    const char *wanted = first_name_like(survey, WANTS_WHOLE);
    if (wanted)
        return (Lean){.why_whole = CONCAT("it names ", wanted)};

    const Strings *files = &survey->pytorch_files.items;
    size_t kept = 0;
    while (kept < files->count)
        read_kept(survey, files->at[kept++]);
    /* With only some of their types complete, x.index({mask}) would silently change overloads. */
    if (!survey->keeps_values &&
        set_has(&survey->pytorch_files, path_join(survey->pytorch, VALUES)))
        return (Lean){.why_whole = "it includes " VALUES};
    for (size_t i = 0; i < kept; i++) {
        const Cut *cut = cut_for(survey, files->at[i]);
        if (cut)
            PUSH(lean.headers,
                 (LeanHeader){cut->header, lean_text(survey, cut, text_of(survey, files->at[i]))});
    }
    EACH (path, survey->dropped)
        add_file(survey, *path);
    for (size_t i = kept; i < files->count; i++)
        read_dropped(survey, files->at[i]);
    return survey->why_whole ? (Lean){.why_whole = survey->why_whole} : lean;
}

static Lean lean_with(const Command *command, bool keeps_values)
{
    Survey survey = {.keeps_values = keeps_values};
    find_folders(&survey, command);
    return survey.pytorch ? survey_source(&survey, command) : (Lean){0};
}

Lean lean_headers(const Command *command)
{
    Lean leanest = lean_with(command, false);
    return leanest.why_whole ? lean_with(command, true) : leanest;
}
