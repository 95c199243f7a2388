/*
 * conda-forge as a source, through micromamba, mamba or conda, or else through py-rattler from
 * PyPI. The client checks the checksums, and honours the user's mirrors and proxies.
 */
#include "shim/fetch/fetching.h"

EMBED(conda_client_source, "python/conda_client.py");

#define CLIENT_WHEELS "py-rattler>=0.25,<0.31", "PyYAML"
#define GCC_PACKAGE "gxx_impl_" CONDA_PLATFORM
/* Dependencies that only a whole toolkit needs: libraries, and copies of what is there anyway. */
#define BULK                                                                                       \
    "libcublas libcufft libcurand libcusolver libcusparse libnvjitlink cuda-nvrtc cuda-nvdisasm "  \
    "libnvptxcompiler-* libgcc* libgomp libstdcxx* _openmp_mutex cccl cuda-cccl-impl"
/* Half of gcc's size on disk, and of no use to C and C++. */
#define GCC_BALLAST "*/sysroot/usr/lib64/locale */sysroot/usr/share libexec/gcc/*/*/cc1obj*"

static Strings installed_clients(void)
{
    /* In an initialised shell they are functions, and the variables name the programs. */
    const char *names[] = {"micromamba", variable("MAMBA_EXE"), "mamba", "conda",
                           variable("CONDA_EXE")};
    Strings clients = {0};
    EACH (name, FILTER(each, ROWS(names), *each && find_program(*each)))
        strings_add_once(&clients, find_program(*name));
    return clients;
}

/* A client shows a password as asterisks, which would not open the mirror. */
static bool is_mirror(const char *channel)
{
    return matches_any(channel, "*://*/conda-forge *://*/conda-forge/") && !strchr(channel, '*');
}

/* --override-channels would discard a mirror that stands among the user's channels. */
static const char *channel_of(const char *client)
{
    EACH (verb, STRINGS("list", "--show")) {
        Strings question = STRINGS(client, "config", *verb, "channels", "--json");
        EACH (word, split(child_probe(question, (Strings){0}).text, "\""))
            if (is_mirror(*word))
                return *word;
    }
    return "conda-forge";
}

/* Returns why there is none, or NULL. */
static const char *own_client(const Order *order, Strings *client)
{
    const char *python;
    Strings installer = installer_find(order, &python);
    if (!installer.count)
        return "no micromamba, mamba or conda is installed, and " NO_INSTALLER;
    const char *folder = path_join(store_downloads(), "client");
    const char *record = path_join(folder, "installed-for");
    *client = STRINGS(python, "-I", "-S", "-B", "-c", conda_client_source, folder);
    if (same(file_text(record, MIB), python))
        return NULL;
    say("getting py-rattler from PyPI, to download from conda-forge");
    const char *why = installer_run(installer, STRINGS(CLIENT_WHEELS), folder);
    if (why)
        return CONCAT("no conda is installed, and py-rattler could not be had: ", why);
    file_write(record, python, strlen(python), 0666);
    return NULL;
}

typedef struct {
    json_t *json;
    const char *complaint; /* NULL on success */
    bool is_unsolvable;
} Answer;

/* conda and mamba each have their own place for the message. */
static const char *complaint_in(const json_t *answer)
{
    size_t i;
    const json_t *entry;
    json_array_foreach (json_object_get(answer, "log_history"), i, entry)
        if (matches_any(text_at(entry, "level"), "error critical"))
            return text_at(entry, "message");
    return text_at(answer, "message");
}

static Answer create(const Offer *offer, const char *folder, const char *mode)
{
    /* A build needs no driver, so the driver's age must not limit the release. */
    Child child = {.changes = STRINGS("CONDA_REGISTER_ENVS=false", "MAMBA_REGISTER_ENVS=false",
                                      "CONDA_OVERRIDE_CUDA="),
                   .folder = "/",
                   .errors = capture_open()};
    if (!variable("CONDA_PKGS_DIRS"))
        PUSH(child.changes, CONCAT("CONDA_PKGS_DIRS=", store_downloads()));
    strings_extend(&child.words, offer->client);
    strings_extend(&child.words, STRINGS("create", "--yes", "--prefix", folder, "--json",
                                         "--override-channels", "--channel", offer->channel, mode));
    strings_extend(&child.words, offer->packages);
    Outcome outcome = progress_ask(child);

    const char *start = strchr(outcome.text, '{');
    Answer answer = {json_loads(start ? start : "", JSON_DISABLE_EOF_CHECK, NULL)};
    if (!outcome.succeeded) {
        outcome.text = text_string(capture_read(child.errors));
        answer.complaint =
            *complaint_in(answer.json) ? complaint_in(answer.json) : failure_line(&outcome);
        answer.is_unsolvable = json_object_get(answer.json, "solver_problems") ||
                               matches_any(text_at(answer.json, "exception_name"),
                                           "*Unsatisfiable* *Package*NotFound* SolverError");
    }
    close(child.errors);
    return answer;
}

static const char *in_one_line(const char *complaint)
{
    return format("%.400s", join(split(masked(complaint), " \t\r\n"), " "));
}

static Problem *install_packages(const Offer *offer, const char *folder)
{
    Answer answer = create(offer, folder, "--no-deps");
    json_decref(answer.json);
    return answer.complaint
               ? problem_detail(problem_new("download", "the download from conda-forge failed"),
                                "why", "%s", in_one_line(answer.complaint))
               : NULL;
}

/* Replaces the offer's wishes by the exact packages that serve them. */
static void take_plan(const json_t *actions, const char *left_out, Offer *offer)
{
    size_t i;
    const json_t *package;
    offer->packages = (Strings){0};
    json_array_foreach (json_object_get(actions, "LINK"), i, package) {
        const char *name = text_at(package, "name"), *version = text_at(package, "version");
        if (matches_any(name, "cuda-version " GCC_PACKAGE))
            offer->version = version_at(version);
        if (!matches_any(name, left_out))
            PUSH(offer->packages,
                 CONCAT(name, " ==", version, " ", text_at(package, "build_string")));
    }
    json_array_foreach (json_object_get(actions, "FETCH"), i, package)
        if (!matches_any(text_at(package, "name"), left_out))
            PUSH(offer->downloads,
                 {.path = CONCAT(text_at(package, "name"), "-", text_at(package, "version"), "-",
                                 text_at(package, "build_string")),
                  .licence = text_at(package, "license"),
                  .size = json_integer_value(json_object_get(package, "size"))});
}

static const char *solve(const Order *order, const char *what, Strings optional,
                         const char *left_out, Offer *offer)
{
    Strings clients = installed_clients();
    const char *no_client = clients.at ? NULL : own_client(order, &offer->client);
    if (no_client)
        return no_client;
    say("asking conda-forge for %s", what);
    offer->channel = "conda-forge";
    for (size_t at = 0;;) {
        if (clients.at) {
            offer->client = STRINGS(clients.at[at]);
            offer->channel = channel_of(clients.at[at]);
        }
        Answer answer = create(offer, store_draft("cuda-plan"), "--dry-run");
        if (!answer.complaint)
            take_plan(json_object_get(answer.json, "actions"), left_out, offer);
        json_decref(answer.json);
        /* One that is broken, or too old for the channel, says nothing about the others. */
        if (answer.complaint && !answer.is_unsolvable && ++at < clients.count)
            continue;
        if (!answer.is_unsolvable)
            return answer.complaint ? in_one_line(answer.complaint) : NULL;
        size_t wished = offer->packages.count;
        offer->packages =
            FILTER(package, offer->packages,
                   !strings_have(optional, *package) || !strstr(answer.complaint, *package));
        if (offer->packages.count == wished)
            return format("conda-forge has no %s for " CONDA_PLATFORM, what);
    }
}

/*
 * A library that was left out leaves a dead link and a stub. conda's PyTorch loads the library from
 * its own environment, so the stub is enough to link with. Elsewhere it would link what cannot
 * load.
 */
static Problem *install_toolkit(const Offer *offer, const char *folder)
{
    Problem *problem = install_packages(offer, folder);
    EACH (libraries, path_expand(folder, "targets/*/lib"))
        EACH (name, folder_names(*libraries)) {
            const char *link = path_join(*libraries, *name), *stub = CONCAT("stubs/", *name);
            if (problem || path_real(link) || unlink(link) != 0)
                continue;
            if (!offer->keeps_stubs || !path_exists(path_join(*libraries, stub)))
                unlink(path_join(*libraries, stub));
            else if (!link_write(link, stub))
                problem = state_problem(link);
        }
    return problem;
}

const char *conda_offer(const Order *order, Offer *offer)
{
    *offer = (Offer){order->version, "conda-forge",
                     .keeps_stubs = parts_have_libraries(order->parts), .install = install_toolkit};
    Strings optional = {0};
    EACH (part, parts_listed(order->parts)) {
        Strings names = part_names(part, SOURCE_CONDA, order->version);
        strings_extend(&offer->packages, names);
        if (!part->required)
            strings_extend(&optional, names);
    }
    const char *release = version_text(order->version);
    PUSH(offer->packages, CONCAT("cuda-version=", release));
    return solve(order, CONCAT("CUDA ", release), optional,
                 order->parts == parts_up_to(PART_EXTRA) ? "" : BULK, offer);
}

static Problem *install_gcc(const Offer *offer, const char *folder)
{
    Problem *problem = install_packages(offer, folder);
    if (problem)
        return problem;
    EACH (pattern, split(GCC_BALLAST, " "))
        EACH (path, path_expand(folder, *pattern))
            remove_tree(*path);
    /* conda writes the directory's name into gcc's specs as it is, where a space ends a word. */
    EACH (file, path_expand(folder, "lib/gcc/*/*/*specs")) {
        const char *text = file_text(*file, MIB);
        text = text ? replace_all(text, folder, replace_all(folder, " ", "\\ ")) : NULL;
        if (text && !file_write(*file, text, strlen(text), 0666))
            return state_problem(*file);
    }
    /* Debian's Python.h includes <x86_64-linux-gnu/python3.X/pyconfig.h>, outside the sysroot. */
    EACH (include, path_expand(folder, "*/sysroot/usr/include"))
        if (!link_write(path_join(*include, MULTIARCH), "/usr/include/" MULTIARCH))
            return state_problem(*include);
    return NULL;
}

/* An old sysroot's headers suit every toolkit, and what is built with them runs on any system. */
const char *conda_offer_gcc(const Order *order, Offer *offer)
{
    int major = order->version.major;
    *offer = (Offer){order->version, "conda-forge", .install = install_gcc};
    offer->packages =
        STRINGS(format(GCC_PACKAGE "<%d", major + 1), "sysroot_" CONDA_PLATFORM "<=2.28");
    return solve(order, format("gcc %d", major), (Strings){0}, "", offer);
}

const char *conda_offer_ccache(const Order *order, Offer *offer)
{
    *offer = (Offer){
        .from = "conda-forge", .packages = STRINGS("ccache>=4.7"), .install = install_packages};
    return solve(order, "ccache", (Strings){0}, "libgomp _openmp_mutex", offer);
}
