/* The files that a call writes, and their place in the record of its build. */
#pragma once

#include "shim/arguments/command.h"
#include "shim/build/record.h"

#define CXX_SOURCES "*.cpp *.cc *.cxx *.c++ *.C"

typedef struct {
    Strings paths; /* real ones */
    bool are_objects;
    const Record *record; /* NULL when nothing is to be listed */
    Strings stamps;       /* that the paths had before the compiler ran */
} Outputs;

/* Whether reading or writing it cannot be done twice. */
bool is_stream(const char *path);

Outputs outputs_of(const Command *command);
/* The inputs of a link that are no sources, by their real paths. */
Strings linked_files(const Command *command);

/* Notes in the record that this process is about to write them. */
void outputs_claim(Outputs *outputs, const Record *record);
/* After each run of the compiler. Only a file that has changed since the claim is listed. */
void outputs_list(const Outputs *outputs);
