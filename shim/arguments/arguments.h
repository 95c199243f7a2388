/* The grammars of nvcc and c++, and a command that can be edited and copied. */
#pragma once

#include "shim/base/base.h"

#include <bsd/sys/queue.h>

/* flag.c. One option with its value, in the grammar of either driver. */
/* The compiler that a call stands in for. */
typedef enum { DRIVER_NVCC, DRIVER_CXX } Driver;

typedef enum {
    OPTION_OTHER, /* known, but nothing here depends on which it is */
    OPTION_INPUT,
    OPTION_UNKNOWN,
    OPTION_OUTPUT,
    OPTION_DEFINE,
    OPTION_INCLUDE_PATH,
    OPTION_LIBRARY_PATH,
    OPTION_PRE_INCLUDE,
    OPTION_STANDARD,
    OPTION_LANGUAGE,
    OPTION_HOST_COMPILER,
    OPTION_ANY_HOST_COMPILER,
    OPTION_HOST_FLAGS,
    OPTION_PTXAS_FLAGS,
    OPTION_THREADS,
    OPTION_ARCH,
    OPTION_CODE,
    OPTION_GENCODE,
    OPTION_FILE,
    OPTION_QUERY, /* nvcc answers and compiles nothing */
    OPTION_VERSION,
    OPTION_TRACE, /* nvcc prints its steps */
    OPTION_COMPILE,
    OPTION_PREPROCESS,
    OPTION_PTX,
    OPTION_CUBIN,
    OPTION_RUN
} OptionKind;

typedef struct {
    const char *long_name, *short_name;
    OptionKind kind;
    bool has_value;
    bool harmless; /* names no program and no output */
} Option;

/* One option with its value, or one input file. */
typedef struct {
    const Option *option;
    const char *word;  /* the first word, as given */
    const char *value; /* NULL for a plain flag, and for an option whose value is missing */
    bool separate;     /* the value is a word of its own */
} Flag;

typedef VECTOR(Flag) Flags;

/* The same flag, spelled the same way, with another value. */
Flag flag_with_value(Flag flag, const char *value);
void flag_append_words(Flag flag, Strings *words);
/* For a message: its words with a space between them, and no secret. */
const char *flag_text(Flag flag);

/* options.c. nvcc's option grammar: which word starts which option, and where its value stands. */
/* Reads the flag that starts at `word`; `next` is the word after it, or NULL. */
Flag flag_read_for(Driver driver, const char *word, const char *next);
Flags flags_read_for(Driver driver, Strings words);
/* The same for nvcc. */
Flags flags_read(Strings words);

/*
 * words.c. Three ways that text becomes words. They differ in small ways that change a command's
 * meaning.
 */
/* How releases of nvcc differ from the newest, which is all false. */
typedef struct {
    bool brackets;    /* square brackets too group and vanish, and they nest */
    bool bare_quotes; /* in a variable, a backslash does not guard a quote */
} Dialect;

Dialect dialect_of(Version cuda);

/* As nvcc reads an options file: double quotes group and vanish, a backslash escapes. */
bool words_of_options_file(const char *text, Dialect dialect, Strings *words);
/* As nvcc reads NVCC_PREPEND_FLAGS: double quotes group and stay, and a newline is a letter. */
bool words_of_variable(const char *text, Dialect dialect, Strings *words);
/* As a shell reads a line, with no expansion; gcc reads an @file so too. */
bool words_of_setting(const char *text, Strings *words);

/* Each is false when a quote or bracket is left open. */

/*
 * command.c. One command as its compiler sees it: the command line, for nvcc between
 * NVCC_PREPEND_FLAGS and NVCC_APPEND_FLAGS, with the options files opened in place. A variable or
 * file in which something changes moves onto the command line; all others stay where they are.
 */
typedef enum { FROM_PREPEND, FROM_LINE, FROM_APPEND, SOURCES } Source;

typedef struct Argument {
    Flag flag;
    Source source;
    struct Argument *within; /* the options file that holds it */
    bool inlined;            /* an options file whose content now stands in its place */
    TAILQ_ENTRY(Argument) link;
} Argument;

typedef struct {
    const char *before, *after; /* either may be NULL */
    const char *reason;
} Change;

typedef struct {
    TAILQ_HEAD(Arguments, Argument) arguments;
    Driver driver;
    Dialect dialect;
    Strings original;
    bool inlined[SOURCES];
    bool straddles; /* an option takes its value from the next source */
    bool opaque;    /* malformed, or partly in a file that cannot be read: not to be changed */
    bool depends_on_dialect;
    bool edited;
    VECTOR(Change) changes;
} Command;

/* Reads an options file: its text, or NULL. */
typedef const char *FileReader(const char *path);

typedef struct {
    Strings line;
    const char *prepend, *append;
    FileReader *read_file; /* NULL to open none */
    Dialect dialect;
    Driver driver;
} CommandInput;

extern const char *const source_variables[SOURCES];

Problem *command_parse(Command *command, CommandInput input);
/* command_parse with this process's variables and real files. */
Problem *command_read(Command *command, Strings line);
Problem *command_read_for(Driver driver, Command *command, Strings line);
/* Editing the copy leaves the original as it is. */
Command *command_copy(const Command *command);
/* Reads an unedited command again, if the selected release reads it otherwise. */
Problem *command_reread_for(Command *command, Version cuda);

#define EACH_ARGUMENT(argument, command)                                                           \
    for (Argument *argument = TAILQ_FIRST(&(command)->arguments), *next_;                          \
         argument && (next_ = TAILQ_NEXT(argument, link), true); argument = next_)

/* The last one, which is the one that nvcc obeys; or NULL. */
Argument *command_last(const Command *command, OptionKind kind);
bool command_has(const Command *command, OptionKind kind);
/* True when build systems may parse its stderr. */
bool command_is_probe(const Command *command);
/* True when the compiler only prints an answer. */
bool command_is_query(const Command *command);
/* The value of each that has one; an input is its own value. */
Strings command_values(const Command *command, OptionKind kind);
/* The first input that matches one of the globs, or NULL. */
const char *command_input(const Command *command, const char *patterns);
/* The first CUDA source file, or NULL. */
const char *command_cuda_source(const Command *command);
/* The directories of -I and -isystem. */
Strings command_include_folders(const Command *command);

/* Puts `flags`, which may be none, in the argument's place. */
void command_replace(Command *command, Argument *argument, Flags flags);
void command_set_value(Command *command, Argument *argument, const char *value);
void command_remove(Command *command, Argument *argument);
/* Adds to the end of the command line. */
void command_append(Command *command, Flags flags);
/* Adds ahead of `next`. */
void command_insert(Command *command, Argument *next, Flags flags);
void command_inline_variables(Command *command);
void command_inline_files(Command *command);
void command_record(Command *command, const char *before, const char *after, const char *reason);

/* The command line to give nvcc, and the variables that must be unset with it. */
Strings command_words(const Command *command);
/* The same, but what came out of options files goes back into new ones, made by `write`. */
typedef const char *FileWriter(const char *text);
Strings command_words_in_files(const Command *command, FileWriter *write);
Strings command_spent_variables(const Command *command);
const char *change_text(const Change *change);

/* cxx_options.c. The option grammar of g++ and clang++. */
/* Reads the flag that starts at `word`; `next` is the word after it, or NULL. */
Flag cxx_flag_read(const char *word, const char *next);
