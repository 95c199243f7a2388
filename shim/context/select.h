/* Which toolkit a call gets, and why. */
#pragma once

#include "shim/context/match.h"
#include "shim/cuda_root/folders.h"

typedef struct {
    const Settings *settings;
    const Torch *torch;      /* may be NULL */
    const char *door, *view; /* that the call came through */
    const Command *command;  /* may be NULL */
    CudaFolders folders;     /* that it names */
    const char *named;       /* a toolkit on the command line of make or cmake */
    bool starts_build;       /* so a view from an earlier start is only a preference */
    bool reads_variables;    /* as a build system does, and nvcc does not */
    bool exact;              /* no other minor may stand in for PyTorch's */
} SelectionInput;

/* Up to BY_EVIDENCE, nothing but a preference chose. */
typedef enum {
    BY_DEFAULT,
    BY_PREFERENCE,
    BY_EVIDENCE,
    BY_TORCH,
    BY_PIN,
    BY_NAME,
    BY_BUILD
} SelectedBy;

typedef struct {
    Toolkit *toolkit;    /* NULL when PATH holds an nvcc that the shim cannot see into */
    const char *program; /* what to run */
    SelectedBy by;
    const char *reason;
    Version missing; /* on a problem that a download would cure */
} Selection;

Problem *select_toolkit(const SelectionInput *input, Selection *selection);
/* What would run without the shim: `nvcc`, else the next on PATH, else a NULL `program`. */
Selection select_without_shim(const char *nvcc);
/* The release that the settings or PyTorch ask for; none when neither does. */
Version wanted_release(const Settings *settings, const Torch *torch);
/* The toolkit and the reason, in a line. */
const char *selection_text(const Selection *selection);
