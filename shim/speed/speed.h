/* Whatever only makes a compile faster, or lets many of them share a machine. */
#pragma once

#include "shim/arguments/arguments.h"
#include "shim/system/system.h"

/*
 * lean.c. Takes out of a preprocessed file the declarations of libraries that the rest cannot
 * reach. A name that the rest may look for keeps all its overloads and specialisations.
 */
/* A compile that needs a function whose code was left out fails, with this name in its errors. */
#define LEFT_OUT_MARK "nvcc_shim_left_this_out"

typedef enum {
    HEADERS_WHOLE,
    HEADERS_LEAN,
    HEADERS_LEANEST /* bets that no code of PyTorch's interpreter and dispatcher is needed */
} Leanness;

const char *lean_text(const char *whole, Leanness leanness);

/* share.c. One queue, for all of a user's builds on these processors. */
typedef struct {
    uint64_t memory;  /* for all compiles together; 0 for no limit */
    bool is_measured; /* as what is free now, so it leaves out what running compiles hold */
    int processors;   /* 0 for no limit */
} Budget;

typedef struct {
    Budget budget;
    const char *kind; /* names the programs that need about as much; the most is remembered */
    uint64_t guess;   /* until one of them has run */
    int threads;      /* each of which needs that much; 0 counts as 1 */
} Claim;

/*
 * As terminal_run, once its share is free. It may run more than once: when it has to give way to
 * earlier ones, and alone after it was killed for memory.
 */
Outcome share_run(Claim claim, Child child);

/* plan.c. The programs that a compiler would run for one source, so that we can run them. */
typedef enum {
    STEP_PREPROCESS,
    STEP_FRONT_END, /* cudafe++ for the host, and cicc for each target */
    STEP_ASSEMBLE,  /* ptxas */
    STEP_FINISH     /* fatbinary, and the host compiler */
} StepKind;

typedef struct {
    StepKind kind;
    const char *tool;
    const char *line;   /* for a shell */
    const char *output; /* its -o, or NULL */
} Step;

typedef struct {
    VECTOR(Step) steps;
    const char *scratch; /* holds all that they write, but for the object */
    Strings changes;     /* to their environment */
    const char *source, *object;
    const char *dependencies; /* a file, to be merged from each preprocessor's OUTPUT.d; or NULL */
    const char *warnings;     /* of nvcc itself */
} Plan;

/* `compiler` runs the command. Returns why it has no plan, or NULL. */
const char *plan_make(const Command *command, Child compiler, const char *scratch, Plan *plan);

/* steps.c. Runs a plan, with the steps that do not depend on each other side by side. */
typedef struct {
    Leanness leanness;
    Budget budget;
    int most_at_once;   /* 0 for any number */
    const char *ccache; /* NULL to keep no object */
    const char *tools;  /* changes whenever the toolkit does */
    Strings places;     /* directories whose names do not matter to the object */
    const char *view;   /* may be NULL */
    const char *desk;   /* a directory for ccache's files, which outlasts the plan's scratch */
    bool recalls;       /* runs no step past the preprocessors for a text that has failed before */
} Method;

/* `*log` gets what the steps printed, in the compiler's order. */
Outcome steps_run(const Plan *plan, const Method *method, Text *log);

/* objects.c. Finished objects, which ccache keeps under a key that is all of their input. */
#define OBJECTS_FOLDER "objects"
#define OBJECTS_SIZE "5G"
#define FETCHED_CCACHE "programs/ccache"
#define FETCH_CCACHE "nvcc-shim fetch --ccache"

/* The one that was fetched, else the one on PATH; or NULL. */
const char *objects_ccache(void);
/* After the preprocessors. On a hit it writes the object, and `log` as it was stored. */
bool objects_take(const Plan *plan, const Method *method, const char *log);
void objects_keep(const Plan *plan, const Method *method, const char *log);
/* After a miss: whether this text has failed before. objects_recalled then has those errors. */
bool objects_recall(const Method *method);
/* NULL when nothing was recalled. */
const char *objects_recalled(const Method *method);
void objects_keep_failure(const Method *method, const char *errors);
