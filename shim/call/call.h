/* One call: a driver, its command, and the context that it runs in. `explain` prints it. */
#pragma once

#include "shim/call/outputs.h"
#include "shim/context/context.h"
#include "shim/cuda_root/programs.h"

typedef struct {
    Context context;
    Command *command;     /* which tells the driver too */
    const char *compiler; /* what to run */
    const char *launcher; /* to run it with, or NULL */
    bool may_retry;       /* it compiles, and running it twice does no harm */
    Outputs outputs;
} Call;
