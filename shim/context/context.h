/* The one decision: settings, PyTorch and toolkit. Every entry point asks here. */
#pragma once

#include "shim/context/select.h"

/* Whether a missing part may be downloaded. `fetch = auto` turns the middle two into the last. */
typedef enum { DOWNLOAD_NEVER, DOWNLOAD_IF_SET, DOWNLOAD_OFFER, DOWNLOAD_NOW } Consent;

/* All zero asks what `nvcc` would get from a shell with no shim on PATH. */
typedef struct {
    const char *root;         /* the directory above the shim's nvcc that is called, or would be */
    const Command *command;   /* of a compile */
    const char *python;       /* that builds */
    const char *torch_folder; /* of the PyTorch that is being imported */
    const char *named;        /* a toolkit on the command line of make or cmake */
    bool starts_build;        /* as `run` does, so a view in `root` is only a preference */
    bool reads_variables;     /* as a build system does, and nvcc does not */
    bool is_for_extension;    /* so a PyTorch that is merely installed here counts as building */
    bool ignores_pin;
    const char *directory; /* in which a make or a ninja is about to build */
    Consent download;
} Request;

typedef struct {
    Settings settings;
    const Torch *torch; /* may be NULL */
    Selection selection;
    const char *door; /* that the call came through, or NULL */
    const char *view; /* that it came through or must go through, or NULL */
    bool came_by_view, starts_build;
    CudaFolders folders; /* that its command names */
    Consent download;
} Context;

/* On a problem, `context` still holds what was found up to it. */
Problem *context_resolve(Context *context, Request request);
/* The root that typing `nvcc` in this shell would come through, or NULL. */
const char *context_root_on_path(void);

bool context_is_disabled(const Context *context);
/* Whether a PyTorch for CUDA is building, as against merely being installed. */
bool context_torch_builds(const Context *context);
/* The selected toolkit is of the major release that PyTorch was built with. */
bool context_fits_torch(const Context *context);
/* The site-packages whose wheels may lend libraries to the toolkit, or NULL. */
const char *context_lender(const Context *context);
/* The toolkit's view, which is made if need be. A problem also when no toolkit was selected. */
Problem *context_view(const Context *context, const char **view);
/* Downloads what the build lacks of that release, or else that gcc for it, if that is allowed. */
bool context_download(const Context *context, Version release, int gcc);
