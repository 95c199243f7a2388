/* nvcc-shim, the command for people. */
#pragma once

#include "shim/check/check.h"
#include "shim/context/contexts.h"

#include <jansson.h>

/*
 * build_line.c. The command that `run` is given: what really builds in it, and what it says about
 * the toolkit.
 */
typedef struct {
    Strings words;
    size_t program;     /* the word that builds, past `env`, `nice` and their like */
    size_t assignments; /* where more variables may go for the last `env`; 0 when there is none */
    const char *named;  /* a toolkit among the program's words, or NULL */
    const char *folder; /* that make, ninja or cmake builds in; else the working one */
} BuildLine;

/* The variables that the line sets or unsets apply to this process too. */
BuildLine build_line_read(Strings words);
/* From the program on. */
Strings build_line_command(const BuildLine *line);
/* The words to run: each toolkit that they name is the view, and no `env` undoes a variable. */
Strings build_line_pointed(const BuildLine *line, const Context *context, Environment *environment);

/* The commands of nvcc-shim. The parser, the help, and the completions all follow one table. */
typedef enum {
    CLI_HELP,
    CLI_JSON,
    CLI_CUDA,
    CLI_SHELL,
    CLI_PYTHON,
    CLI_FETCH,
    CLI_FILE,
    CLI_ALL,
    CLI_MINIMAL,
    CLI_COMPILER,
    CLI_SOURCE,
    CLI_MIRROR,
    CLI_YES,
    CLI_FOR_BUILD,
    CLI_TORCH,
    CLI_GCC,
    CLI_CCACHE,
    CLI_CLEAR,
    CLI_OPTIONS
} CliOptionId;

typedef struct {
    const char *name;
    const char *value; /* what its value is called; NULL for a plain flag */
    const char *help;  /* NULL hides it */
    char letter;       /* its short form, if it has one */
} CliOption;

typedef struct {
    const char *options[CLI_OPTIONS]; /* NULL when not given; "" for a plain flag */
    Strings operands;
    const struct CliCommand *commands; /* all, for the help and the completions */
} Invocation;

enum { ANY_NUMBER = -1, USAGE_STATUS = 2 };

typedef struct CliCommand {
    const char *name;
    int (*run)(const Invocation *invocation);
    const char *summary; /* NULL hides it */
    const char *operands;
    int fewest, most;    /* with ANY_NUMBER, its options end at the first operand */
    const char *options; /* names, with spaces between them */
    const char *details;
    const char *examples; /* one a line */
} CliCommand;

extern const CliOption cli_options[CLI_OPTIONS];
/* Ends with a row that has no name. */
extern const CliCommand cli_commands[];

/* An unknown name is a usage error. */
const CliCommand *cli_command_named(const CliCommand *commands, const char *name);
bool cli_takes(const CliCommand *command, const CliOption *option);
#define EACH_OPTION(option, command)                                                               \
    for (const CliOption *option = cli_options; option < cli_options + CLI_OPTIONS; option++)      \
        if (cli_takes(command, option))
/* Those that are not hidden, with their dashes. */
Strings cli_option_names(const CliCommand *command);
noreturn void cli_usage_error(const Problem *problem);

void help_overview(const CliCommand *commands);
void help_for(const CliCommand *command);
void help_cures(void);
int doctor_log(const char *path, bool as_json);
/* Brings the files that `enable` stored up to date, when they have started this program. */
void refresh_enabled_hook(void);

int command_run(const Invocation *invocation);
int command_env(const Invocation *invocation);
int command_hook(const Invocation *invocation);
int command_enable(const Invocation *invocation);
int command_disable(const Invocation *invocation);
int command_list(const Invocation *invocation);
int command_which(const Invocation *invocation);
int command_door(const Invocation *invocation);
int command_pin(const Invocation *invocation);
int command_trust(const Invocation *invocation);
int command_fetch(const Invocation *invocation);
int command_remove_fetched(const Invocation *invocation);
int command_cache(const Invocation *invocation);
int command_doctor(const Invocation *invocation);
int command_check(const Invocation *invocation);
int command_rebuild(const Invocation *invocation);
int command_explain(const Invocation *invocation);
int command_log(const Invocation *invocation);
int command_help(const Invocation *invocation);
int command_completion(const Invocation *invocation);

/* check.c. What `check` shares with `rebuild` and `doctor`. */
/* The environment that --python names, or the active one. */
Site site_for(const Invocation *invocation);
/* The package that the user means by `typed`. */
Problem *site_package(const Site *site, const char *typed, const Package **package);
json_t *json_extensions(Extensions extensions);

/* output.c. What the commands print: colour for a terminal, and JSON for scripts. */
typedef enum { RED = 31, GREEN, YELLOW } Colour;

/* Plain unless stdout is a terminal and NO_COLOR is unset. */
const char *coloured(Colour colour, const char *text);

/* NULL becomes null, secrets are masked, and bytes that are not UTF-8 become U+FFFD. */
json_t *json_text(const char *text);
json_t *json_texts(Strings texts);
json_t *json_version(Version version);
json_t *json_problem(const Problem *problem);
json_t *json_toolkit(const Toolkit *toolkit);
json_t *json_torch(const Torch *torch);
/* Prints it and lets go of it. */
void json_print(json_t *value);

/* request.c. From a command's options to the question that it asks of the context. */
/* What typing `nvcc` here would get, unless --cuda or --python speak of another build. */
Request request_of(const Invocation *invocation);
/* Makes `value`, as typed for --cuda, the strongest setting. NULL changes nothing. */
void pin_for_now(const char *value);
/* Points this install's front door, if it has one, at what a new build here would get. */
Problem *move_own_door(Request request);
