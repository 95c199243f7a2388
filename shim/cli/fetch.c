/* `fetch` and `remove`. */
#include "shim/base/path.h"
#include "shim/base/state.h"
#include "shim/cli/context.h"
#include "shim/fetch/source.h"
#include "shim/fetch/store.h"
#include "shim/host/policy.h"
#include "shim/toolkit/layout.h"

#include <stdio.h>
#include <unistd.h>

enum { OLDEST_ON_CONDA_FORGE = 12, MEGABYTE = 1000 * 1000 };

static const char *option_or_variable(const Invocation *invocation, CliOptionId option,
                                      const char *name)
{
    return invocation->options[option] ? invocation->options[option] : variable(name);
}

static Version version_operand(const char *text)
{
    Version version = version_parse_cuda(text);
    if (!version.major)
        cli_usage_error(problem_fix(problem_new("'%s' is not a CUDA version", text),
                                    "name one such as 12.6, 12 or cu126"));
    return version;
}

static Version version_to_fetch(const Invocation *invocation)
{
    if (invocation->operands.at)
        return version_operand(invocation->operands.at[0]);
    Context context;
    stop_on(context_load(&context));
    Version version = wanted_release(&context.settings, context.torch);
    if (!version.major)
        stop(problem_fix(
            problem_new("there is no pin and no PyTorch for CUDA here to take the version from"),
            "activate PyTorch's environment, or name a version: nvcc-shim fetch 12.6"));
    return version;
}

static void agree_to(const Offer *offer, const char *what, const Invocation *invocation)
{
    long long size = 0;
    Strings names = {0}, licences = {0};
    EACH (download, offer->downloads) {
        size += download->size;
        PUSH(names, download->name);
        if (*download->licence)
            strings_add_once(&licences, download->licence);
    }
    Problem *plan = problem_new("will download %s from %s: %lld MB", what, offer->from,
                                (size + MEGABYTE - 1) / MEGABYTE);
    problem_detail(plan, "parts", "%s",
                   names.count ? join(names, " ") : "all are downloaded already");
    if (after_prefix(what, "CUDA"))
        problem_detail(plan, "licence",
                       "NVIDIA's CUDA Toolkit EULA, https://docs.nvidia.com/cuda/eula/");
    if (licences.count)
        problem_detail(plan, "licence", "as the parts state: %s", join(licences, "; "));
    problem_print(problem_detail(plan, "into", "%s", state_path("")));
    if (invocation->options[CLI_YES] || !isatty(STDIN_FILENO) || !isatty(STDERR_FILENO))
        return;
    char answer[16];
    fputs("Go on? [Y/n] ", stderr);
    if (!fgets(answer, sizeof answer, stdin) || (*trim(answer) && !strchr("yY", *trim(answer))))
        stop(problem_new("nothing was downloaded"));
}

/* Deletes the draft before it stops. */
static void give_up_on(const Problem *problem)
{
    if (problem)
        store_sweep();
    stop_on(problem);
}

static Toolkit *toolkit_in(const char *folder)
{
    const char *nvcc = discover_nvcc_at(folder);
    return nvcc ? toolkit_open(nvcc) : NULL;
}

static Toolkit *already_fetched(Version version, bool minimal)
{
    Toolkit *found = NULL;
    Strings links = path_expand(state_path(FETCHED_FOLDER), "cuda-*");
    EACH (link, links) {
        Toolkit *toolkit = toolkit_in(*link);
        if (toolkit && !toolkit->defect && version_fits(toolkit->version, version) &&
            (minimal || !layout_missing_part(toolkit)))
            found = toolkit;
    }
    return found;
}

static Problem *best_offer(const Invocation *invocation, Version version, Offer *offer)
{
    const char *source = option_or_variable(invocation, CLI_SOURCE, "NVCC_SHIM_SOURCE");
    const char *mirror = option_or_variable(invocation, CLI_MIRROR, "NVCC_SHIM_MIRROR");
    bool minimal = invocation->options[CLI_MINIMAL];
    if (source && !matches_any(source, "conda conda-forge nvidia"))
        cli_usage_error(
            problem_fix(problem_new("unknown source '%s'", source), "name conda or nvidia"));
    if (source ? !same(source, "nvidia")
               : !mirror && conda_program() && version.major >= OLDEST_ON_CONDA_FORGE)
        return conda_offer_toolkit(version, minimal, offer);
    return nvidia_offer_toolkit(mirror, version, minimal, offer);
}

static Toolkit *fetch_toolkit(const Invocation *invocation, Version version)
{
    Toolkit *toolkit = already_fetched(version, invocation->options[CLI_MINIMAL]);
    if (toolkit) {
        say("CUDA %s is fetched already", toolkit_title(toolkit));
        return toolkit;
    }
    Offer offer;
    give_up_on(best_offer(invocation, version, &offer));
    const char *release = version_text(offer.version.major ? offer.version : version);
    agree_to(&offer, CONCAT("CUDA ", release), invocation);
    const char *name = CONCAT("cuda-", release), *draft = store_draft(name);
    give_up_on(offer.install(&offer, draft));

    toolkit = toolkit_in(draft);
    if (!toolkit || toolkit->defect || !version_fits(toolkit->version, version))
        give_up_on(
            problem_fix(problem_new("what was downloaded is not a working CUDA %s: %s", release,
                                    toolkit && toolkit->defect ? toolkit->defect
                                                               : "it has no nvcc of that release"),
                        "fetch from the other source: --source conda or --source nvidia"));
    give_up_on(store_publish(state_path(CONCAT(FETCHED_FOLDER "/", name)), draft));
    say("installed CUDA %s", toolkit_title(toolkit));
    return toolkit;
}

static Problem *fetch_compiler(const Invocation *invocation, const Toolkit *toolkit)
{
    const Compiler *usual = compiler_default(toolkit, false);
    if ((usual && !compiler_objection(usual, toolkit)) || compiler_suited(toolkit, NULL)) {
        if (invocation->options[CLI_COMPILER])
            say("an installed host compiler suits CUDA %s already", version_text(toolkit->version));
        return NULL;
    }
    say("no installed host compiler suits CUDA %s", version_text(toolkit->version));
    Offer offer;
    int major = compiler_wanted_gcc(toolkit);
    Problem *problem = conda_offer_gcc(major, &offer);
    if (problem)
        return problem;
    const char *name = format("gcc-%d", major), *draft = store_draft(name);
    agree_to(&offer, name, invocation);
    problem = offer.install(&offer, draft);
    problem =
        problem ? problem : store_publish(state_path(CONCAT(FETCHED_COMPILERS "/", name)), draft);
    if (!problem)
        say("installed %s in %s", name, draft);
    return problem;
}

static const Toolkit *installed_toolkit(const Invocation *invocation)
{
    Context context;
    context_take_cuda_option(
        &(Invocation){{[CLI_CUDA] = invocation->operands.at ? invocation->operands.at[0] : NULL}});
    stop_on(context_load(&context));
    stop_on(context_require_toolkit(&context));
    notes_take();
    return context.selection.toolkit;
}

int command_fetch(const Invocation *invocation)
{
    const Toolkit *toolkit =
        invocation->options[CLI_COMPILER] ? installed_toolkit(invocation) : NULL;
    Version version = toolkit ? toolkit->version : version_to_fetch(invocation);
    stop_on(store_lock());
    toolkit = toolkit ? toolkit : fetch_toolkit(invocation, version);
    Problem *no_compiler = fetch_compiler(invocation, toolkit);
    /* The toolkit is in place, so a build should go on to its own, clearer, message. */
    if (invocation->options[CLI_FOR_BUILD] && no_compiler)
        problem_print(no_compiler);
    else
        give_up_on(no_compiler);
    remove_tree(store_downloads());
    bool moves_door = !invocation->options[CLI_FOR_BUILD] && !invocation->options[CLI_COMPILER];
    Problem *door_stays = moves_door ? context_move_door() : NULL;
    if (door_stays)
        say("the front door was not moved: %s", door_stays->what);
    return 0;
}

int command_remove_fetched(const Invocation *invocation)
{
    const char *given = invocation->operands.at[0];
    bool is_compiler = after_prefix(given, "gcc-") && only_holds(given + strlen("gcc-"), DIGITS);
    const char *name = is_compiler ? given : CONCAT("cuda-", version_text(version_operand(given)));
    stop_on(store_lock());
    const char *folder = state_path(is_compiler ? FETCHED_COMPILERS : FETCHED_FOLDER);
    if (!store_withdraw(path_join(folder, name))) {
        Problem *problem =
            problem_new("fetch did not install %s, and nothing else is ever removed", name);
        Strings names = folder_names(folder);
        stop(problem_fix(problem, "name one that it did install: %s",
                         names.count ? join(names, " ") : "there is none"));
    }
    say("removed %s", name);
    context_move_door();
    return 0;
}
