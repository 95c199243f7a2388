/* The one decision, and the variables that hand it to a whole build. */
#pragma once

#include "shim/cuda_root/cuda_root.h"
#include "shim/host/host.h"
#include "shim/pytorch/pytorch.h"

/*
 * cache.c. Compiler caches: the one that `launcher` runs behind the shim, and one placed in front
 * of it.
 */
/* The program that `launcher` names; `*program` is NULL when there is none. */
Problem *launcher_find(const Settings *settings, const char **program);
/* As NAME=value: what lets ccache hit although pip builds in a new directory each time. */
Strings launcher_variables(void);

/*
 * A ccache in front cannot see the decision, and on a hit the shim would never run. So when ccache
 * asks for the preprocessed source, this exits with a failure. ccache then stores nothing and
 * becomes the shim, and in that call `*ccache` is the program, to be run behind the shim. Else it
 * is NULL.
 */
Problem *ccache_move_behind(Strings arguments, const char **ccache);

/* As NAME=value, or NAME to unset: what a whole build needs for a cache in front of the shim. */
Strings cache_variables(const char *fingerprint);
/* Whether this call is the preprocessing from which an sccache in front makes its key. */
bool sccache_hashes_output(Strings arguments);

/* match.c. Picks, among the installed toolkits, the one that best meets a wish. */
typedef struct {
    Version version; /* none takes the newest of all; ANY_MINOR the newest of that major */
    bool exact;      /* no other minor may stand in */
    const Settings *settings;
    const Torch *torch; /* may be NULL */
} Requirement;

/* NULL when none does. `*found` then holds all that were considered. */
Toolkit *match_toolkit(const Requirement *need, Toolkits *found);
Toolkits installed_toolkits(const Settings *settings, const Torch *torch);

/* select.c. Which toolkit a call gets, and why. */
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

/* context.c. The one decision: settings, PyTorch and toolkit. Every entry point asks here. */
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
/* Runs `nvcc-shim fetch` with these words, if a download is allowed or can be offered. */
bool context_fetch(const Context *context, Strings what);
/* The same for what the build lacks of that release, or else for that gcc. */
bool context_download(const Context *context, Version release, int gcc);

/*
 * compilers.c. CXX and CC for a whole build: the shim's C++ driver, in front of a compiler that
 * suits.
 */
/* Holds CC when that is set only for setuptools' sake, so nvcc must not take it for its -ccbin. */
#define IDLE_CC_VARIABLE "_NVCC_SHIM_IDLE_CC"

/* Sets them in this process, through variables.h. */
Problem *compilers_apply(const Context *context, const char *view);
/* Such as "gcc 12", for the compiler that the variable names; for a wrapper, its name. */
const char *compilers_release(const char *variable_name, const char *usual);

/* configured.c. Build directories that CMake or Meson has set up for one toolkit. */
typedef struct {
    const char *folder; /* NULL when the command works in none */
    Version release;
} Configured;

Configured configured_for(const Command *command);
/* The nvcc that the CMake cache in `folder` names, or NULL. */
const char *configured_nvcc(const char *folder);

/*
 * decision.c. The part of a context that the code of its outputs depends on, and when a record's
 * differs.
 */
/* `uses_cuda` is false for C++ that names neither CUDA nor PyTorch. A toolkit must be selected. */
Decision decision_of(const Context *context, Driver driver, bool uses_cuda);
/* The part that also holds for a compiler that only reads a CUDA root of that release. */
Decision decision_of_root(const Context *context, const char *release);

/* By their reach: from CHANGED_TORCH on, compilers that the shim does not see are affected too. */
typedef enum { UNCHANGED, CHANGED_SETTINGS, CHANGED_HOST, CHANGED_TORCH, CHANGED_TOOLKIT } Changed;

Changed decision_change(const Context *context, const Record *record);
bool decision_torch_differs(const Context *context, const Record *record);
/* Why outputs are out of date, in words. */
const char *decision_cause(const Context *context, const Record *record);

/*
 * Before a build tool looks at its outputs, has those rebuilt that another decision made: in builds
 * that were started in `directory`, or with `below` anywhere under it.
 */
void decision_outdate(const Context *context, const char *directory, bool below);

/* Names a cache of wheels: a digest of all that they depend on, once the variables are set. */
const char *decision_key(const Context *context);
/* A digest of the settings that change the code of one driver, or with DRIVER_NVCC of both. */
const char *settings_digest(const Settings *settings, Driver driver);
/* Changes with the release of the PyTorch in that directory. */
const char *torch_id(const char *directory);

/*
 * environment.c. The variables by which `run`, `env` and the hook point a whole build at one
 * toolkit.
 */
typedef struct {
    const char *view;
    Strings overridden; /* NAME=value, for each that named another toolkit */
    Problem *bad_arch_list;
} Environment;

/* Sets them in this process, through variables.h. Doing it again gives the same values. */
Problem *environment_apply(const Context *context, Environment *environment);
/* What a variable of that name becomes when it is pointed at the view; NULL for any other name. */
const char *environment_repoint(const Context *context, Environment *environment, const char *name,
                                const char *value);
/* The root or the nvcc that such a variable names, or NULL. */
const char *environment_toolkit_in(const char *name, const char *value);
/* Which toolkit was chosen, why, and what was overridden, in a line. */
const char *environment_text(const Context *context, const Environment *environment);

/* Variables by which some build system finds a toolkit's root, and nvcc itself. */
#define ROOT_VARIABLES "CUDA_HOME CUDA_PATH"
#define OTHER_ROOT_VARIABLES                                                                       \
    "CUDA_ROOT CUDA_BIN_PATH CUDAToolkit_ROOT CUDA_TOOLKIT_ROOT CUDA_TOOLKIT_ROOT_DIR"
#define OTHER_NVCC_VARIABLES "NVCC PYTORCH_NVCC CUDA_NVCC_EXECUTABLE CMAKE_CUDA_COMPILER"

/*
 * fingerprint.c. All that decides what the shim makes of a command, for the key of a cache in
 * front of it.
 */
const char *fingerprint(const Context *context);

/* gpus.c. The GPUs that a whole build is for, on a machine that may have none. */
/* Those that the user has named, in a setting or in PyTorch's variable. */
Archs context_named_gpus(const Context *context);
/* Sets the variables of PyTorch and CMake. A problem is a list that PyTorch cannot read. */
Problem *targets_apply(const Context *context);

/* host.c. The host compiler of a context: the `host_compiler` setting, and then the policy. */
typedef struct {
    const Compiler *compiler; /* NULL when the one that was asked for stays */
    const char *reason;
} Replacement;

/*
 * `current`, which may be NULL, is the one that would run, and `command` the nvcc flags that go
 * with it. When it does not suit and no other does, a warning is noted. Only a bad setting is a
 * problem.
 */
Problem *context_host_compiler(const Context *context, const Compiler *current,
                               const Command *command, Needs needs, Replacement *replacement);
/* The compiler that nvcc would take for this command; `*name` is how it is asked for, or NULL. */
const Compiler *context_nvcc_compiler(const Context *context, const Command *command,
                                      const char **name);
/* A compile with just the flags that every one gets here, from nvcc's two variables and `add`. */
const Command *context_standing_flags(const Context *context);
/* What a whole build in this context needs of its compilers. */
Needs context_build_needs(const Context *context);

/*
 * objections.c. The refusals of a selection: nothing fits, or what was selected would mix two
 * toolkits.
 */
/* "PyTorch 2.7.1 needs CUDA 12.6". */
const char *torch_needs(const Torch *torch);
/* `torch` is the one that has the wish, or NULL. */
Problem *none_matches(const char *need, Version version, const Torch *torch, Toolkits found);
/* `better` is the release that would serve it. */
Problem *against_torch(const Torch *torch, const Toolkit *toolkit, const char *reason,
                       const Settings *settings, Version better);
Problem *against_configured(Configured configured, const Toolkit *toolkit, const char *reason);
/* For a view whose toolkit is gone or has become another release; else NULL. */
Problem *view_outlived(const char *view, const Toolkit *toolkit);
/* Names both PyTorch installs of an isolated build in `problem`, or for NULL in a new one. */
Problem *isolated_from(const Torch *outer, const Torch *torch, Problem *problem);
/* Gives the problem the fix for a CMake or Meson directory. */
Problem *set_up_again(Problem *problem, Configured configured);

/*
 * variables.c. Changes to this process's environment, kept as a list for a shell or Python to make
 * too.
 */
/* NULL unsets. */
void variable_set(const char *name, const char *value);
/* The same for entries of the form NAME=value. */
void variables_put(Strings entries);
/* For a value that suits this build alone: what it replaces is kept, in the environment too. */
void variable_lend(const char *name, const char *value);
/* Whether its value is a loan, where the user had set none. */
bool variable_is_invented(const char *name);
/* Undoes every loan that nobody has changed since, except `spared`, which may be NULL. */
void variables_restore(const char *spared);
/* Each variable that was touched: NAME=value, or NAME for one that is unset. */
Strings variables_changed(void);
