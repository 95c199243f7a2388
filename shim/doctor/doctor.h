/* What doctor learns about a machine, and the checks that it makes. */
#pragma once

#include "shim/context/context.h"
#include "shim/host/compiler.h"
#include "shim/system/gpu.h"

typedef struct {
    const char *id; /* for scripts */
    bool is_error;  /* a build cannot succeed, or its result cannot run here */
    const Problem *problem;
} Finding;

typedef struct {
    Context context;
    const Toolkit *toolkit; /* these three may be NULL */
    const Compiler *compiler;
    const char *python;
    Machine machine;
    const char *reach; /* how builds get to the shim */
    const char *test_compile;
    VECTOR(Finding) findings;
} Exam;

void found_error(Exam *exam, const char *id, const Problem *problem);
void found_warning(Exam *exam, const char *id, const Problem *problem);
bool exam_has_error(const Exam *exam);

/* Runs every check below, in this order. */
void examine(Exam *exam, Question question);

void check_torch(Exam *exam);
void check_toolkit(Exam *exam, Problem *problem);
void check_host_compiler(Exam *exam);
void check_reach(Exam *exam);
void check_gpus(Exam *exam);
void check_test_compile(Exam *exam);
