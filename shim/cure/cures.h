/* The table of cures, its matcher and its edits. */
#pragma once

#include "shim/arguments/arguments.h"

/*
 * diagnostic.c. Reads the output of compilers, or a whole build's log, as single diagnostics. It
 * allocates nothing, so a log of any size can stream through it.
 */
/* What is past these sizes is ignored. */
enum { LONGEST_DIAGNOSTIC = 16 * 1024, LONGEST_SUBJECT = 160 };

typedef enum {
    SEVERITY_NONE, /* not from a compiler: a command, or what Python printed */
    SEVERITY_REMARK,
    SEVERITY_ERROR
} Severity;

typedef enum { LACKS_NOTHING, LACKS_NAME, LACKS_HEADER, LACKS_OPTION, LACKS_LIBRARY, LACKS } Lack;

typedef struct {
    Severity severity;
    const char *line; /* as printed, less colours and indentation */
    const char *text; /* the same with every kind of quote as ', and the operands that follow it */
    size_t file_size; /* how much of `text` is the name of a file */
    Lack lack;
    /*
     * What it lacks. Languages differ in whether a name or its scope comes first, so there may be
     * two readings: std::vector and vector::std.
     */
    char subjects[2][LONGEST_SUBJECT];
} Diagnostic;

typedef struct {
    /* Gets every line but quoted source. The diagnostic lasts only for the call. */
    void (*take)(const Diagnostic *diagnostic, void *context);
    void *context;
    char coming[LONGEST_DIAGNOSTIC], held[LONGEST_DIAGNOSTIC], plain[LONGEST_DIAGNOSTIC];
    size_t coming_size;
} DiagnosticReader;

void diagnostics_feed(DiagnosticReader *reader, const char *bytes, size_t size);
void diagnostics_end(DiagnosticReader *reader);

/*
 * table.c. The failures that are known by their message, as read from cures/NAME/cure.ini. The
 * retry, `doctor FILE` and the help use them. docs/adding-a-cure.md explains each key.
 */
/* What may be true of a compile, as bits. */
typedef enum {
    IN_NVCC = 1,
    IN_CXX = 2,
    WITH_PYTORCH = 4,     /* its headers are on the include path */
    WITH_HALF_MACROS = 8, /* and they may be dropped */
    BELOW_PYTORCH_STANDARD = 16,
    NOTHING_ELSE_LEFT = 32,     /* to try */
    WITH_STANDARD_HEADERS = 64, /* the source includes no others */
} Circumstance;

typedef enum {
    ADVICE,
    ADVICE_TO_RUN, /* `nvcc-shim run` prevents it; the fix is for a build that had the shim */
    RAISE_STANDARD,
    FORCE_HEADER,
    ADD_OWN_DIRECTORY,
    ADD_DIRECTORY,
    ANCHOR_DIRECTORIES,
    ADD_FLAG,
    RENAME,
    SKIP_HEADER,
    DROP_OPTION,
    DROP_LIBRARY,
    LINK_WHEEL_LIBRARY,
    DROP_HALF_CONVERSIONS,
    DROP_HALF_MACROS,
} Edit;

typedef struct {
    const char *glob;
    const char *literal; /* a part of every text that matches, which is quicker to look for */
} Pattern;
typedef VECTOR(Pattern) Patterns;

typedef struct {
    const char *header, *globs;
    bool needs_namespace; /* the bare name could be a misspelt variable */
} Declaration;

typedef struct {
    const char *name, *message, *cause, *fix;
    unsigned needs; /* Circumstances */
    int rank;
    const char *missing[LACKS]; /* globs, with spaces between them */
    VECTOR(Declaration) declarations;
    Strings namespaces, in_source;
    Patterns errors, lines, after;
    Edit edit;
    const char *value;
} Cure;
typedef VECTOR(Cure) Cures;

/* Those with an edit come first. A diagnostic belongs to the first that matches. */
Cures cures_read(void);

static inline bool is_advice(const Cure *cure)
{
    return cure->edit <= ADVICE_TO_RUN;
}

/* These stand in fixes, and give way to the build's own command where that is known. */
#define RUN_COMMAND "nvcc-shim run -- COMMAND"
#define FETCH_AND_RUN "nvcc-shim fetch && " RUN_COMMAND
#define RUN_AND_FETCH "nvcc-shim run --fetch -- COMMAND"

/* match.c. Finds the table's rows in diagnostics. */
typedef struct {
    const Cure *cure;
    const char *subject; /* the name, header, option or library that is missing; or "" */
    const char *line;    /* the first diagnostic that showed it */
    const char *file;    /* where that was; or "" */
} Match;

/* In the order of the output, and each row and subject once. */
typedef VECTOR(Match) Matches;

typedef struct {
    unsigned circumstances;
    Cures cures; /* read with the first diagnostic */
    Matches matches;
    Strings seen; /* the names of the rows whose `after` has come */
} Matcher;

/* NULL when none of the cure's headers declares it. */
const char *declaring_header(const Cure *cure, const char *name);
/* The row that a diagnostic belongs to, or NULL. Memory grows only with new matches. */
const Cure *matcher_take(Matcher *matcher, const Diagnostic *diagnostic);
Matches matches_in(Text output, unsigned circumstances);
/* Of an output too long to match again and again: its first errors, and its end. */
Text gist_of(Text output);

/* edit.c. What the table's edits do to a command. */
/* What a build has that an edit may use. Any path may be NULL. */
typedef struct {
    const char *own_headers; /* the shim's cures directory */
    const char *cuda_root;
    const char *site; /* PyTorch's site-packages */
    bool keeps_half_macros;
} CurePaths;

unsigned circumstances_of(const Command *command, const CurePaths *paths);
/* Records its changes in the command. It makes none that is there already, or that cannot help. */
void apply_edit(Command *command, const Match *match, const CurePaths *paths);

/* cure.c. Compiles a failed command again with the edits that its errors call for. */
typedef struct {
    Outcome outcome;
    Text output, errors; /* where the caller gave both one stream, `errors` holds both in order */
    Text gist;           /* of the errors of a failure */
    bool is_recalled;    /* no compiler ran: these are the errors that the same text once had */
} Attempt;

typedef struct {
    Attempt (*compile)(Command *command, void *context);
    void *context;
    CurePaths paths;
    bool only_half_macros;
} Recompiler;

/* One change that made an error go away. */
typedef struct {
    Command *command; /* as it was last tried */
    Match match;
    Change change;
} Remedy;

typedef struct {
    Attempt shown; /* the success, or else the try with the errors that are left */
    VECTOR(Remedy) remedies;
} Treatment;

/* `first` is how the command ended as it was asked. The command stays as it is. */
Treatment treat(const Command *command, Attempt first, const Recompiler *recompiler);
/* The C++ standard that the command was compiled with in the end. */
int standard_after(const Command *command, const Treatment *treatment);
/* The first known failure in a try's errors, or NULL. */
const Cure *cure_to_advise(const Command *command, const Attempt *attempt, const CurePaths *paths);

/*
 * prelude.c. -include puts a header ahead of the whole source. But the header that was lost came
 * after the macros that the source sets first, such as NDEBUG, and must see them.
 */
/*
 * The text of a header that sets those macros, includes `headers`, and unsets them again for the
 * source. NULL when the command's one source starts with no macro.
 */
const char *prelude_for(const Command *command, Strings headers);

/* sources.c. Takes apart a command with several sources, so that each is cured by itself. */
Strings sources_of(const Command *command);
/* Whether it goes on from objects to a program or a library. */
bool command_links(const Command *command);
/* The command for its source at `index` alone. With an `object`, it only compiles, to there. */
Command *command_for_source(const Command *command, size_t index, const char *object);
/* The command with these in the places of its sources. */
Command *command_for_objects(const Command *command, Strings objects);

/* standard.c. The C++ standard of a command, by its year's last two digits. */
/* What the PyTorch on the include path demands; 0 when there is none. */
int pytorch_standard(const Command *command);
int asked_standard(const Command *command);
/* Raises each -std that is lower, also those for nvcc's host compiler. */
void raise_standard(Command *command, int standard, const char *reason);
