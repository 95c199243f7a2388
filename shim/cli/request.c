#include "shim/cli/cli.h"

#include "shim/call/call.h"

void pin_for_now(const char *value)
{
    if (!value)
        return;
    Setting setting = {.key = &keys[KEY_CUDA]};
    if (setting_read(&setting, value))
        cli_usage_error(problem_fix(problem_new("usage", "bad value '%s' for --cuda", value),
                                    "it takes: %s", key_values(setting.key)));
    variable_lend(key_variable(setting.key), setting.value);
}

Request request_of(const Invocation *invocation)
{
    const char *cuda = invocation->options[CLI_CUDA], *given = invocation->options[CLI_PYTHON];
    const char *python = given ? python_at(given) : NULL;
    if (given && !python)
        cli_usage_error(problem_fix(problem_new("usage", "there is no Python at %s", given),
                                    "name a Python, or the directory of its environment"));
    pin_for_now(cuda);
    return (Request){context_root_on_path(), .python = python ? python_behind(python) : NULL,
                     .starts_build = cuda || given};
}

Problem *move_own_door(Request request)
{
    Context context;
    const char *door = own_door();
    request.root = NULL;
    Problem *problem = door ? context_resolve(&context, request) : NULL;
    if (!door || problem || !context.selection.toolkit)
        return problem;
    problem = door_show(door, context.selection.toolkit, context_lender(&context));
    announce_notes(&context.settings, true);
    return problem;
}
