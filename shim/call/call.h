/* One call: joining its build, rewriting, running, retrying and announcing. */
#pragma once

#include "shim/context/contexts.h"
#include "shim/cure/cures.h"
#include "shim/speed/speed.h"

/* outputs.c. The files that a call writes, and their place in the record of its build. */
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

/* One call: a driver, its command, and the context that it runs in. `explain` prints it. */
typedef struct {
    Context context;
    Command *command;     /* which tells the driver too */
    const char *compiler; /* what to run */
    const char *launcher; /* to run it with, or NULL */
    bool may_retry;       /* it compiles, and running it twice does no harm */
    Outputs outputs;
} Call;

/*
 * announce.c. Sends notes and changes where they belong: to the person, the log file and the
 * journal.
 */
/* Tells the waiting notes and the changes to `command`, the call's or a copy, and forgets them. */
void announce(const Call *call, Command *command);
/* If there is a problem: tells it, in the journal too, and exits. */
void refuse_on(const Call *call, const Problem *problem);
/* Tells the waiting notes of a command. Without `may_print`, notices stay off this stderr. */
void announce_notes(const Settings *settings, bool may_print);

/* attempt.c. One try of a command, whose output is held back until it is known to be the last. */
/* `command` is the call's or an edited copy. */
Attempt attempt_run(const Call *call, const Command *command);
/* Passes its output on. */
void attempt_show(const Attempt *attempt);
/* For a call that has no second try. It waits only where it must see an output written. */
noreturn void become_compiler(const Call *call);

/* feature_test.c. A build's test of what compiles needs the true answer, and is never cured. */
bool is_feature_test(const Command *command);

/* join.c. Ties a real call, or `run`, to the record of its build. `explain` leaves this out. */
/*
 * A setup.py's probe readies the door and the build's directory. A compile gets its record, unless
 * it would meet outputs of another decision. `problem` is an earlier step's, and is passed on.
 */
Problem *call_join_build(Call *call, Problem *problem);

/* Before `run` starts its command in `directory`. With `is_tree`, it builds anywhere below. */
void run_join_build(const Context *context, const char *directory, bool is_tree);
/* After it. */
void run_leave_build(void);

/* memory.c. What a call may take of the machine. */
bool includes_torch(const Call *call);
Budget memory_budget(const Settings *settings);
/* nvcc's --threads, where 0 asks for one on every processor. */
int threads_of(const Command *command);
/* Lowers them to what the budget has room for. */
void fit_threads(Command *command, const Settings *settings);
/* As terminal_run, for the whole command, once the memory for it is free. */
Outcome run_in_share(const Call *call, const Command *command, Child child);

/*
 * one_standard.c. Objects that asked for the same C++ standard may share a type whose layout
 * depends on it. So once a cure raises the standard of one, it holds for the others of the build,
 * earlier ones included.
 */
/* What other objects of the build have been raised to; else what the call asks for. */
int standard_of_build(const Call *call);
/*
 * After a compile with `standard`: stores that, and compiles again the objects that it leaves
 * behind. False when the call itself must be compiled again.
 */
bool standard_settle(const Call *call, int standard);

/* prepare.c. Makes a call ready to run, without running or holding anything. */
/* When `real` names a compiler, the call is the C++ driver's. */
Problem *call_decide(Call *call, Request request, RealCompiler real, Strings arguments);
/* Applies the settings and every repair to the command. */
Problem *call_rewrite(Call *call);

/* process.c. The process that carries out a call, for its command or for an edited copy. */
/* Tells a shim behind a wrapper script that the settings' flags are in the command already. */
#define REWRITTEN_VARIABLE VISITED_VARIABLE "_WITH_FLAGS"

/* With every flag among its words, as `explain` shows it. */
Child call_child(const Call *call, const Command *command);
/* The same to be started: flags that outgrow a command line go back into options files. */
Child call_child_to_start(const Call *call, const Command *command);
bool is_too_long(Strings words);
/* The same as a line for a shell. */
const char *call_shell_line(const Call *call, const Command *command);

/* retry.c. Compiles as asked, and again when the failure has a cure. */
noreturn void compile_and_cure(const Call *call);

/* speed.c. The faster ways to compile, which come before the command as it was asked. */
/*
 * As attempt_run. The errors are always the compiler's own, so no cure sees any others. With
 * `recalls` they may be those of an earlier compile.
 */
Attempt attempt_fast_first(const Call *call, const Command *command, bool recalls);

/* The steps that ready a command, in their order. Each has the file of its name. */
/* Points another toolkit's directories at the build's own, or refuses where g++ would not. */
Problem *agree_with_folders(Call *call);
/* Gathers what the rules for targets need to know, and applies them. */
Problem *settle_targets(Call *call);
/* The -ccbin of `command`, the call's or a copy. Call it again when its -std has changed. */
Problem *settle_host_compiler(const Call *call, Command *command);
/* state_paths.c. Keeps the state directory out of what a setup.py or a build backend makes. */
void hide_state_directory(Call *call);
/* Has the outputs of another decision rebuilt, or refuses. The call writes to `directory`. */
Problem *settle_conflicts(const Call *call, Records records, const char *directory);
