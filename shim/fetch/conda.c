/* conda-forge as a source. conda checks the checksums and honours the proxies itself. */
#include "shim/base/child.h"
#include "shim/base/path.h"
#include "shim/fetch/json.h"
#include "shim/fetch/source.h"
#include "shim/fetch/store.h"

#include <unistd.h>

#if defined(__aarch64__)
#define PLATFORM "linux-aarch64"
#else
#define PLATFORM "linux-64"
#endif

#define COMPILER_PACKAGES "cuda-nvcc-impl cuda-cudart-dev cuda-cccl"
#define PYTORCH_PACKAGES "libcublas-dev libcusparse-dev libcusolver-dev"
/* Some extensions need these, and some releases lack one. */
#define OPTIONAL_PACKAGES                                                                          \
    "libcurand-dev libcufft-dev cuda-profiler-api cuda-nvrtc-dev cuda-driver-dev cuda-nvtx-dev "   \
    "cuda-nvml-dev cuda-cuobjdump"

const char *conda_program(void)
{
    /* In an initialised shell they are functions, and the variables name the programs. */
    const char *names[] = {"micromamba", variable("MAMBA_EXE"), "mamba", "conda",
                           variable("CONDA_EXE")};
    for (size_t i = 0; i < LENGTH(names); i++)
        if (names[i] && find_program(names[i]))
            return find_program(names[i]);
    return NULL;
}

static Child create(const char *folder, Strings packages)
{
    Child child = {.words = STRINGS(conda_program(), "create", "--yes", "--prefix", folder,
                                    "--override-channels", "--channel", "conda-forge"),
                   .changes = STRINGS("CONDA_REGISTER_ENVS=false", "MAMBA_REGISTER_ENVS=false"),
                   .folder = "/"};
    if (!variable("CONDA_PKGS_DIRS"))
        PUSH(child.changes, CONCAT("CONDA_PKGS_DIRS=", store_downloads()));
    strings_extend(&child.words, packages);
    return child;
}

static Problem *install(const Offer *offer, const char *folder)
{
    Child child = create(folder, offer->packages);
    child.output = STDERR_FILENO;
    Outcome outcome = child_run(&child);
    if (outcome.signal)
        return problem_fix(problem_new("the fetch was interrupted"), "run it again to finish");
    if (outcome.succeeded)
        return NULL;
    return problem_fix(problem_new("%s failed: %s", child.words.at[0], outcome_text(&outcome)),
                       "run it again, or use nvcc-shim fetch --source nvidia");
}

static void read_actions(const json_t *actions, Offer *offer)
{
    size_t i;
    const json_t *package;
    json_array_foreach (json_object_get(actions, "LINK"), i, package)
        if (same(text_at(package, "name"), "cuda-version"))
            offer->version = version_at(text_at(package, "version"));
    json_array_foreach (json_object_get(actions, "FETCH"), i, package)
        PUSH(offer->downloads, {text_at(package, "name"), .licence = text_at(package, "license"),
                                .size = json_integer_value(json_object_get(package, "size"))});
}

/* Returns conda's complaint, or NULL. */
static const char *solve(Offer *offer)
{
    Child child = create(store_draft("cuda-plan"), offer->packages);
    strings_extend(&child.words, STRINGS("--dry-run", "--json"));
    child.errors = STDERR_FILENO;
    Outcome outcome = child_ask(child);
    const char *start = strchr(outcome.text, '{');
    json_t *plan = json_loads(start ? start : "", JSON_DISABLE_EOF_CHECK, NULL);
    const json_t *actions = json_object_get(plan, "actions");
    const char *complaint = NULL;
    if (outcome.succeeded && actions) {
        read_actions(actions, offer);
    } else {
        /* conda and mamba each have their own place for the message. */
        const json_t *logged = json_array_get(json_object_get(plan, "log_history"), 0);
        complaint = text_at(logged ? logged : plan, "message");
        complaint = *complaint ? complaint : outcome_text(&outcome);
    }
    json_decref(plan);
    return complaint;
}

static bool drop_blamed_optional(Strings *packages, const char *complaint)
{
    Strings kept = {0};
    EACH (package, *packages)
        if (!matches_any(*package, OPTIONAL_PACKAGES) || !strstr(complaint, *package))
            PUSH(kept, *package);
    bool dropped = kept.count < packages->count;
    *packages = kept;
    return dropped;
}

static Problem *make_offer(const char *what, Strings packages, Offer *offer)
{
    if (!conda_program())
        return problem_fix(
            problem_new("%s comes from conda-forge, but no micromamba, mamba or conda is installed",
                        what),
            "install micromamba, which needs no root; or get %s from your system's packages", what);
    *offer = (Offer){.from = "conda-forge", .packages = packages, .install = install};
    const char *complaint;
    while ((complaint = solve(offer)) && drop_blamed_optional(&offer->packages, complaint))
        continue;
    if (!complaint)
        return NULL;
    Problem *problem = problem_new("conda-forge cannot supply %s", what);
    Strings lines = split(complaint, "\n");
    for (size_t i = 0; i < lines.count && i < 6; i++)
        problem_detail(problem, "conda", "%s", lines.at[i]);
    return problem_fix(problem,
                       "check the version and the network, or use nvcc-shim fetch --source nvidia");
}

Problem *conda_offer_toolkit(Version version, bool minimal, Offer *offer)
{
    Strings packages = split(minimal ? COMPILER_PACKAGES
                                     : COMPILER_PACKAGES " " PYTORCH_PACKAGES " " OPTIONAL_PACKAGES,
                             " ");
    PUSH(packages, CONCAT("cuda-version=", version_text(version)));
    return make_offer(CONCAT("CUDA ", version_text(version)), packages, offer);
}

/* An old sysroot's headers suit every toolkit, and what is built with them runs on any system. */
Problem *conda_offer_gcc(int major, Offer *offer)
{
    return make_offer(
        format("g++-%d", major),
        STRINGS(format("gxx_impl_" PLATFORM "=%d", major), "sysroot_" PLATFORM "<=2.28"), offer);
}
