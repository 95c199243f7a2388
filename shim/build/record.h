/*
 * The record of a build: what was decided, and each file that was written under that decision.
 * There is one for each decision and directory of outputs, and it outlasts the build.
 */
#pragma once

#include "shim/base/base.h"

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
    const char *hides_all;   /* a cache in front of the shim writes outputs too */
    const char *is_tree;     /* all that lies under `root` is the build's to write */
    const char *is_of_run;   /* which made it for whatever its command compiles past the shim */
    const char *is_dateless; /* its sources are from 1970, so back-dating would rebuild nothing */
    const char
        *active_torch; /* the id of the one that a Makefile would have found by asking Python */
    Decision decision;
    /* Of the latest build. These do not tell one record from another. */
    const char *owner, *line, *started;
    const char
        *watched_since; /* files since then may come from compilers that the shim never saw */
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
/* The file_stamp of each that was listed, wherever it may be now. */
Strings record_stamps(const Record *record, Listed kind);
