/*
 * Reads the output of compilers, or a whole build's log, as single diagnostics. It allocates
 * nothing, so a log of any size can stream through it.
 */
#pragma once

#include "shim/base/base.h"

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
