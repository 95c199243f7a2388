/* What a build started from here would get. Every command asks in this one way. */
#pragma once

#include "shim/cli/cli.h"
#include "shim/context/select.h"

typedef struct {
    Settings settings;
    Torch *torch;
    Selection selection;
} Context;

/* Makes --cuda the strongest setting. */
void context_take_cuda_option(const Invocation *invocation);
/* Reads the settings and finds PyTorch. */
Problem *context_load(Context *context);
/* Selects, and applies the toolkit's [cuda N] sections. */
Problem *context_select(Context *context);
/* The same, for a command that cannot do without a toolkit; it fetches one under `fetch = auto`. */
Problem *context_require_toolkit(Context *context);
/* Shows the waiting notes on stderr as `verbose` asks, and keeps the notices in the journal. */
void context_tell(const Context *context, bool with_notices);
/* Points this install's front door, if it has one, at what is selected now. */
Problem *context_move_door(void);
