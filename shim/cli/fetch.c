/* `fetch` and `remove`. */
#include "shim/cli/cli.h"
#include "shim/fetch/fetching.h"
#include "shim/speed/speed.h"

static const char *option_or_variable(const Invocation *invocation, CliOptionId option,
                                      const char *name)
{
    return invocation->options[option] ? invocation->options[option] : variable(name);
}

static Version version_operand(const char *text)
{
    Version version = version_parse_cuda(text);
    if (!version.major)
        cli_usage_error(problem_fix(problem_new("usage", "'%s' is not a CUDA version", text),
                                    "name one such as 12.6, 12 or cu126"));
    return version;
}

static Request new_build(const Invocation *invocation)
{
    Request request = request_of(invocation);
    request.root = NULL;
    return request;
}

static Version version_to_fetch(const Invocation *invocation)
{
    if (invocation->operands.at)
        return version_operand(invocation->operands.at[0]);
    Context context;
    Problem *problem = context_resolve(&context, new_build(invocation));
    if (problem && same(problem->id, "settings"))
        stop(problem);
    notes_take();
    Version version = wanted_release(&context.settings, context.torch);
    if (!version.major)
        stop(problem_fix(
            problem_new("usage",
                        "there is no pin and no PyTorch for CUDA here to take the version from"),
            "activate PyTorch's environment, or name a version: nvcc-shim fetch 12.6"));
    return version;
}

static Order order_of(const Invocation *invocation)
{
    const char *torch = invocation->options[CLI_TORCH];
    Order order = {.parts = parts_up_to(invocation->options[CLI_MINIMAL] ? PART_CORE : PART_EXTRA),
                   .sources = option_or_variable(invocation, CLI_SOURCE, "NVCC_SHIM_SOURCE"),
                   .mirror = option_or_variable(invocation, CLI_MIRROR, "NVCC_SHIM_MIRROR"),
                   .torch = torch ? path_absolute(torch) : NULL,
                   .agreed = invocation->options[CLI_YES]};
    /* Only PyTorch can lend libraries, so any other build gets them all. */
    if (order.torch)
        order.parts = parts_for_build(path_parent(order.torch));
    Problem *unknown = sources_check(order.sources);
    if (unknown)
        cli_usage_error(unknown);
    return order;
}

static int gcc_option(const char *text)
{
    Version version = only_holds(text, DIGITS) ? version_at(text) : (Version){0};
    if (!version.major)
        cli_usage_error(problem_fix(problem_new("usage", "'%s' is not a gcc release", text),
                                    "name one such as 12"));
    return version.major;
}

/* The gcc to fetch for that toolkit, or for the selected one; 0 when an installed one suits. */
static int missing_gcc(const Invocation *invocation, const char *cuda)
{
    Context context;
    const char *view;
    pin_for_now(cuda);
    stop_on(context_resolve(&context, new_build(invocation)));
    stop_on(context.selection.toolkit ? NULL : context_view(&context, &view));
    notes_take();
    Needs needs = context_build_needs(&context);
    const Compiler *usual = compiler_default(needs.toolkit, false);
    if (!compiler_objection(usual, needs) || compiler_suited(needs, NULL))
        return 0;
    say("no installed host compiler suits CUDA %s", version_text(needs.toolkit->version));
    return compiler_wanted_gcc(needs);
}

static void fetch_release(const Invocation *invocation, Order order)
{
    order.version = version_to_fetch(invocation);
    Toolkit *toolkit;
    bool is_new;
    stop_on(store_lock());
    stop_on(fetch_toolkit(order, &toolkit, &is_new));
    if (invocation->options[CLI_FOR_BUILD])
        return;
    if (!is_new)
        say("CUDA %s is fetched already", toolkit_title(toolkit));
    Problem *door_stays = move_own_door(new_build(invocation));
    int gcc = missing_gcc(invocation, toolkit->nvcc);
    if (gcc)
        stop_on(fetch_gcc(order, gcc));
    if (door_stays)
        say("the front door was not moved: %s", door_stays->what);
}

static void fetch_compiler(const Invocation *invocation, Order order)
{
    const char *named = invocation->options[CLI_GCC];
    int gcc = named ? gcc_option(named)
                    : missing_gcc(invocation,
                                  invocation->operands.at ? invocation->operands.at[0] : NULL);
    stop_on(store_lock());
    if (gcc)
        stop_on(fetch_gcc(order, gcc));
    else
        say("an installed host compiler suits the toolkit already");
}

int command_fetch(const Invocation *invocation)
{
    if (invocation->options[CLI_CCACHE]) {
        stop_on(store_lock());
        stop_on(fetch_ccache(order_of(invocation)));
    } else if (invocation->options[CLI_GCC] || invocation->options[CLI_COMPILER])
        fetch_compiler(invocation, order_of(invocation));
    else
        fetch_release(invocation, order_of(invocation));
    remove_tree(store_downloads());
    return 0;
}

int command_remove_fetched(const Invocation *invocation)
{
    const char *given = invocation->operands.at[0];
    bool is_compiler = after_prefix(given, "gcc-") && only_holds(given + strlen("gcc-"), DIGITS);
    bool is_ccache = same(given, path_name(FETCHED_CCACHE));
    const char *name =
        is_compiler || is_ccache ? given : CONCAT("cuda-", version_text(version_operand(given)));
    stop_on(store_lock());
    const char *folder = state_path(is_ccache     ? path_parent(FETCHED_CCACHE)
                                    : is_compiler ? FETCHED_COMPILERS
                                                  : FETCHED_FOLDER);
    const char *real = path_real(path_join(folder, name)),
               *user = real ? running_user_of(real) : NULL;
    if (user) {
        Problem *problem =
            problem_new("in-use", "a build is using %s: %s", name, running_title(user));
        stop(problem_fix(problem, "when that build has ended: nvcc-shim remove %s",
                         shell_word(given)));
    }
    if (!store_withdraw(path_join(folder, name))) {
        Problem *problem = problem_new(
            "not-fetched", "fetch did not install %s, and nothing else is ever removed", name);
        Strings names = folder_names(folder);
        stop(problem_fix(problem, "name one that it did install: %s",
                         names.count ? join(names, " ") : "there is none"));
    }
    say("removed %s", name);
    move_own_door((Request){0});
    return 0;
}
