/* The build that a call is part of, and its record: what it decided and what it wrote. */
#pragma once

#include "shim/system/system.h"

/*
 * build.c. The build that a call belongs to. `run` names its build in the environment; what drives
 * the compiles within it, or without it, is read from the processes above, here and nowhere else.
 */
/* Each pointer but `root` and `line` may be NULL: a command typed at a prompt has no owner. */
typedef struct {
    const char *run;          /* the id of the `nvcc-shim run` above */
    const char *id;           /* of the owner */
    const Process *owner;     /* lives from the build's first compile to its link */
    const Process *runner;    /* the outermost make or ninja below or at the owner */
    const Process *python;    /* the Python that runs it all */
    const Process *installer; /* pip or uv, which hide the build's output */
    bool is_loose;            /* the owner is just some script, which may go on to other builds */
    const char *root;         /* the directory that the owner works in */
    const char *line;         /* the same whenever `run` or a script is started alike; else "" */
} Build;

const Build *build_of_call(void);
/* True for a setup.py or a build backend, as against a notebook or an application. */
bool process_is_setup(const Process *process);
/* Whether a setup.py made this call itself, as it does before anything is compiled. */
bool build_is_starting(void);

/* Makes this process the `run` of all that it starts. `options` are its own, as shell code. */
void build_begin(Strings command, const char *options);
/* The notices that were left for it to print. */
Strings build_waiting_notices(void);
void build_end(void);

/* Whether `run` will print the notices, since this stderr may be hidden. */
bool build_defers_notices(void);
/* Those of `texts` that this build has not had yet, which it now has. */
Strings build_new_notices(Strings texts);

/* The command that a person typed to start the build; none when this program is not part of one. */
Strings build_command(void);
/* For a fix: that command, or else a pip install, under `nvcc-shim run` with these options. */
const char *build_under_run(const char *options);
/* For a fix: the build as it was started. */
const char *build_again(void);

/*
 * migrate.c. Format 2 stored a link with the release of each directory of objects, but no list of
 * files.
 */
void migrate_links(void);

/*
 * record.c. The record of a build: what was decided, and each file that was written under that
 * decision. There is one for each decision and directory of outputs, and it outlasts the build.
 */
#define RECORDS "builds"
/* For a part of a decision that an earlier release did not store, or that nobody knows. */
#define UNKNOWN_PART "?"

/* What the code of an output depends on, beside its sources and its command. */
typedef struct {
    const char *release;   /* of the toolkit; "" for C++ that uses neither CUDA nor PyTorch */
    const char *torch;     /* the directory of the PyTorch whose headers it names, or "" */
    const char *torch_id;  /* a digest of that PyTorch's version.py */
    const char *host;      /* the host compilers */
    const char *settings;  /* a digest of the settings that change code */
    const char *variables; /* and one of those among them that variables gave */
} Decision;

/* It is stored as it stands here, so every field is text, and "" is no. */
typedef struct {
    const char *directory; /* that holds the outputs */
    const char *root;      /* of the build */
    const char *start;     /* where the search for a .nvccrc began */
    const char *origin;    /* and where the Python above the compiles stood */
    const char *door;      /* that the compiles came through */
    const char *names_door;
    const char *hides_all;    /* a cache in front of the shim writes outputs too */
    const char *is_tree;      /* all that lies under `root` is the build's to write */
    const char *is_of_run;    /* which made it for whatever its command compiles past the shim */
    const char *is_dateless;  /* its sources are from 1970, so back-dating would rebuild nothing */
    const char *active_torch; /* the id of the one that a Makefile would get from Python */
    Decision decision;
    /* Of the latest build. These do not tell one record from another. */
    const char *owner, *line, *started;
    const char *watched_since; /* later files may come from compilers that the shim never saw */
} Record;
typedef VECTOR(Record *) Records;
#define YES "1"

typedef enum {
    LISTED_OBJECT,
    LISTED_PRODUCT,  /* an output that no link takes in */
    LISTED_OUTDATED, /* an object that has been back-dated */
    LISTED_UNSEEN,   /* an object that appeared while the build ran; it is never touched */
    LISTED_WRITING,  /* by a compile that is running */
    LISTED_MODULE,   /* the name of an extension module that setuptools will link */
    LISTED_KINDS
} Listed;

/* With every other field empty. */
Record record_of(const char *directory, const char *root, Decision decision);
/* All on this machine. */
Records records_load(void);
/* The stored form of a record that is the same but for its latest build; else NULL. */
Record *record_stored(const Record *record);
void record_store(const Record *record);
/* Deletes it, unless it still lists a file. Returns whether it is gone. */
bool record_prune(const Record *record);

/* Lists the file as it is now. */
void record_list(const Record *record, Listed kind, const char *path);
void record_unlist(const Record *record, Listed kind, const char *path);
/* Those that are unchanged since they were listed. The others are forgotten. */
Strings record_files(const Record *record, Listed kind);
Strings records_files(Records records, Listed kind);
bool record_has(const Record *record, Listed kind, const char *path);
/* When it was listed, which holds still while a compile rewrites the file; else 0. */
Time record_listed_at(const Record *record, Listed kind, const char *path);
size_t record_count_since(const Record *record, Listed kind, Time since);
/* The file_stamp of each that was listed, wherever it may be now. */
Strings record_stamps(const Record *record, Listed kind);

/*
 * outdated.c. make and setuptools go by times alone, and would link the outputs of one decision
 * with those of the next. So outputs that are out of date get a time older than any source.
 */
/* Every record, those of earlier releases too. Nobody else changes one until `lock` is closed. */
Records records_open(int *lock);

/* Back-dates the outputs, and returns the objects among them. See unseen_collect for `until`. */
Strings outdated_mark(Records records, Time until, const char *cause);

/*
 * running.c. What is known of a running build: a file of facts, named for the process that owns
 * it.
 */
typedef enum {
    FACT_WORD = 'w',    /* of the user's command */
    FACT_OPTIONS = 'o', /* of `run`, as shell code */
    FACT_LINE = 'l',    /* a digest of that command and of where it was typed */
    FACT_STREAM = 's',  /* the identity of run's stderr */
    FACT_HOST = 'h',    /* the host compilers that `run` decided on */
    FACT_PROGRAM = 't', /* a real nvcc or host compiler that it uses */
    FACT_TORCH = 'T',   /* the PyTorch that its Python would import */
    FACT_CCACHE = 'a',  /* that this process was, before it became the shim */
    FACT_DOOR = 'd',    /* a front door that must not move */
    FACT_MARKED = 'm',  /* a shell that has had outputs marked, and may yet become the make */
    FACT_NOTICE = 'n',  /* that the build has been given */
    FACT_WAITING = 'p'  /* a notice that `run` is to print */
} Fact;

/* `id` is a process_id. With NULL, nothing is stored and nothing is found. */
Strings running_facts(const char *id, Fact kind);
/* The first, or NULL. */
const char *running_fact(const char *id, Fact kind);
/* Returns those of `texts` that the build did not have. */
Strings running_add(const char *id, Fact kind, Strings texts);
void running_end(const char *id);

/* The ids of the builds that have not ended. */
Strings running_builds(void);
/* "process 12 on HOST", for a message. */
const char *running_title(const char *id);
/* The id of a build that uses a toolkit or a compiler under `directory`, or NULL. */
const char *running_user_of(const char *directory);

/*
 * unseen.c. Objects that a build wrote past the shim, as a Makefile's own g++ does. Nothing tells
 * them from someone's prebuilt ones but their time, so they are listed as unseen, and never
 * touched.
 */
/* Lists what appeared in each record's watch, which ends at `until` unless its build runs on. */
void unseen_collect(Records records, Time until);

/* The unseen objects that may depend on the decision, going by their source or their symbols. */
Strings unseen_suspects(const Record *record);

/* Of the C++ and CUDA sources under a directory. */
Set source_stems(const char *root);
/* The regular files under a directory. */
Strings files_under(const char *directory);
/* Whether setuptools, started in `root`, links its modules to such a path. */
bool is_module_path(const char *root, const char *path);
