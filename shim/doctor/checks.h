/* The checks of a machine, and of a log. */
#pragma once

#include "shim/check/check.h"
#include "shim/context/contexts.h"

/* What doctor learns about a machine, and the checks that it makes. */
typedef struct {
    const Problem *problem;
    bool is_error; /* a build under `run` cannot succeed, or its result cannot run here */
} Finding;

typedef enum { WAY_RUN, WAY_HOOK, WAY_PATH, WAY_COUNT } Way;
typedef enum { NOT_TRIED, PASSED, FAILED } Result;

typedef struct {
    Context context;
    const char *given_python; /* by --python */
    const char *python;       /* these four may be NULL */
    const Toolkit *toolkit;
    const Compiler *compiler; /* nvcc's */
    const char *root;         /* the CUDA root that a build under `run` gets */
    Machine machine;
    Extensions extensions; /* that are installed for that Python */

    const char *route;                /* how this shell's builds get to the shim */
    const char *obstacles[WAY_COUNT]; /* why a way does not work; NULL when it does */
    bool only_for_setup; /* PATH alone leads to the front door, which only a setup.py moves */
    Strings own_cxx;     /* the C++ compiler of a build without `run` */

    Result build, kernel;
    Strings tried; /* the steps of the test build that passed */
    Strings notes;
    VECTOR(Finding) findings;
} Exam;

/* Runs every check. It leaves this process with the variables of a build under `run`. */
void examine(Exam *exam, Request request);

/* findings.c. Each problem has an id. */
void found_error(Exam *exam, const Problem *problem);
void found_warning(Exam *exam, const Problem *problem);
bool exam_has_error(const Exam *exam);
/* The first with one of these ids, or NULL. */
const Problem *exam_finding(const Exam *exam, const char *ids);
/* NULL unless it is a build for CUDA. */
const Torch *exam_cuda_torch(const Exam *exam);
/* False when the settings say that the result is for other machines. */
bool builds_for_this_machine(const Exam *exam);
/* None in that case. */
Archs exam_gpus(const Exam *exam);
/* The --python that a fix must repeat, with a space before it. */
const char *python_option(const Exam *exam);
/* A variable such as CXX, which may hold flags too, without a cache that leads it. */
Strings compiler_words(const char *name, const char *fallback);

/* fixes.c: commands to paste. */
/* Gives the problem the smallest download that brings `release`. */
Problem *fix_by_download(const Exam *exam, Problem *problem, Version release);
/* Gives it a move to that release, which is downloaded if need be. */
Problem *fix_by_pin(const Exam *exam, Problem *problem, Version release);
/* Gives it the PyTorch that suits the driver and every GPU at once, so no two fixes disagree. */
Problem *fix_by_other_torch(const Exam *exam, Problem *problem);

/* software.c */
void check_torch(Exam *exam);
void check_extensions(Exam *exam);
/* `problem` is the context's. */
void check_toolkit(Exam *exam, Problem *problem);
void check_compilers(Exam *exam);
/* PyTorch's own objection to this C++ compiler, or NULL. It has no fix. */
Problem *torch_objection(const Exam *exam, const Toolkit *toolkit, const char *cxx);

/* hardware.c */
/* The targets that PyTorch would ask for. */
Archs asked_targets(const Exam *exam);
/* Each takes seconds to compile, so the test build has only those that these GPUs would run. */
Archs tried_targets(const Exam *exam);
Strings target_flags(Archs archs);
void check_gpus(Exam *exam);
/* `codes` are what a compile would put into the binary. */
void check_codes(Exam *exam, Codes codes);

/* ways.c. The first must see the shell's own variables. */
void check_path_alone(Exam *exam);
void check_hook(Exam *exam, const char *scratch);

/* compile.c */
/* Asks the shim what it would make of a compile. */
void check_rewrite(Exam *exam);
void check_test_build(Exam *exam, const char *scratch);

/* log.c. Finds the failures in a build's log, which streams by in small memory. */
/* In the log's order, from its first real error on. A failure to read shows in ferror(log). */
Problems examine_log(FILE *log);
