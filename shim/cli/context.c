#include "shim/cli/context.h"

#include "shim/base/path.h"
#include "shim/call/announce.h"
#include "shim/call/prepare.h"
#include "shim/cuda_root/door.h"

#include <stdlib.h>

void context_take_cuda_option(const Invocation *invocation)
{
    const char *value = invocation->options[CLI_CUDA];
    if (!value)
        return;
    Setting setting = {.key = &keys[KEY_CUDA]};
    if (setting_read(&setting, value))
        cli_usage_error(problem_fix(problem_new("bad value '%s' for --cuda", value), "it takes: %s",
                                    key_values(setting.key)));
    setenv(key_variable(setting.key), setting.value, 1);
}

Problem *context_load(Context *context)
{
    *context = (Context){.torch = torch_of_build(NULL)};
    return settings_load(&context->settings, process_start_folders());
}

Problem *context_select(Context *context)
{
    if (settings_are(&context->settings, KEY_DISABLE, "1")) {
        context->selection = select_without_shim(NULL);
        return NULL;
    }
    Request request = {&context->settings, context->torch, .afresh = true};
    Problem *problem = select_toolkit(&request, &context->selection);
    const Toolkit *toolkit = context->selection.toolkit;
    if (problem || !toolkit)
        return problem;
    note(DECISION, "%s", selection_text(&context->selection));
    return settings_apply(&context->settings, toolkit->version);
}

Problem *context_require_toolkit(Context *context)
{
    Problem *problem = context_select(context);
    if (problem && fetch_missing(&context->settings, &context->selection))
        problem = context_select(context);
    if (problem || context->selection.toolkit)
        return problem;
    return problem_fix(
        problem_new("no usable toolkit is behind %s",
                    context->selection.program ? context->selection.program : "PATH"),
        "nvcc-shim list, then nvcc-shim pin VERSION or nvcc-shim fetch VERSION");
}

void context_tell(const Context *context, bool with_notices)
{
    announce_notes(&context->settings, with_notices, path_absolute("."), NULL);
}

Problem *context_move_door(void)
{
    Context context;
    const char *door = own_door();
    Problem *problem = door ? context_load(&context) : NULL;
    if (!door || problem || (problem = context_select(&context)) || !context.selection.toolkit)
        return problem;
    problem = door_show(door, context.selection.toolkit, NULL);
    context_tell(&context, true);
    return problem;
}
