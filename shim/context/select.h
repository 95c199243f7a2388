/* Which toolkit a call gets, and why. */
#pragma once

#include "shim/context/match.h"

typedef struct {
    const Settings *settings;
    const Torch *torch;    /* may be NULL */
    const char *view_nvcc; /* set when called through a view */
    bool afresh;
} Request;

typedef enum { BY_DEFAULT, BY_VIEW, BY_PIN, BY_TORCH } SelectedBy;

typedef struct {
    Toolkit *toolkit;    /* NULL when PATH holds an nvcc that the shim cannot see into */
    const char *program; /* what to run */
    SelectedBy by;
    const char *reason;
    Version missing; /* on a problem that a download would cure */
} Selection;

Problem *select_toolkit(const Request *request, Selection *selection);
/* The nvcc that would run without the shim. `program` is NULL when there is none. */
Selection select_without_shim(const char *view_nvcc);
/* The release that the settings or PyTorch ask for; none when neither does. */
Version wanted_release(const Settings *settings, const Torch *torch);
/* The toolkit and the reason, in a line. */
const char *selection_text(const Selection *selection);
