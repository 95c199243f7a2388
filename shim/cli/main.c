/* nvcc-shim: reads the command line and hands it to a command. */
#include "shim/base/spelling.h"
#include "shim/cli/cli.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

void cli_usage_error(const Problem *problem)
{
    problem_print(problem);
    exit(USAGE_STATUS);
}

void cli_unknown_command(const char *name)
{
    Strings names = STRINGS("--version", "--help");
    for (const CliCommand *command = cli_commands; command->name; command++)
        if (command->summary)
            PUSH(names, command->name);
    const char *meant = same(name, "install") ? "fetch" : closest(name, names);
    Problem *problem = problem_new("unknown command '%s'", name);
    cli_usage_error(meant ? problem_fix(problem, "did you mean '%s'?", meant)
                          : problem_fix(problem, "nvcc-shim --help"));
}

static noreturn void misused(const CliCommand *command, Problem *problem)
{
    cli_usage_error(problem_fix(problem, "nvcc-shim %s --help", command->name));
}

static const CliOption *option_of(const CliCommand *command, const char *word)
{
    const char *given = same(word, "-y") ? "--yes" : slice(word, strcspn(word, "="));
    Strings names = {0};
    for (const CliOption *option = cli_options; option < cli_options + CLI_OPTIONS; option++) {
        const char *name = CONCAT("--", option->name);
        if (cli_takes(command, option) && same(given, name))
            return option;
        if (cli_takes(command, option) && option->help)
            PUSH(names, name);
    }
    Problem *problem = problem_new("%s has no option %s", command->name, given);
    if (closest(given, names))
        cli_usage_error(problem_fix(problem, "did you mean '%s'?", closest(given, names)));
    if (command->most == ANY_NUMBER)
        cli_usage_error(
            problem_fix(problem, "put -- first: nvcc-shim %s -- %s ...", command->name, word));
    misused(command, problem);
}

static bool asks_for_help(const char *word)
{
    return same(word, "--help") || same(word, "-h");
}

static Invocation read_invocation(const CliCommand *command, const char *const *words)
{
    Invocation invocation = {0};
    for (bool options_ended = false; *words; words++) {
        if (options_ended || **words != '-' || same(*words, "-")) {
            PUSH(invocation.operands, *words);
            options_ended |= command->most == ANY_NUMBER;
        } else if (same(*words, "--")) {
            options_ended = true;
        } else if (asks_for_help(*words)) {
            help_for(command);
            exit(0);
        } else {
            const CliOption *option = option_of(command, *words);
            const char *value = after_marker(*words, "=");
            if (option->value && !value)
                value = *++words;
            if (option->value ? !value || !*value || same(value, "--") : value != NULL)
                misused(command, problem_new("--%s takes %s", option->name,
                                             option->value ? "a value" : "no value"));
            invocation.options[option - cli_options] = value ? value : "";
        }
    }
    int count = (int)invocation.operands.count;
    if (count < command->fewest)
        misused(command, problem_new("%s needs %s", command->name, command->operands));
    if (command->most >= 0 && count > command->most && invocation.operands.at)
        misused(command, problem_new("%s does not take '%s'", command->name,
                                     invocation.operands.at[command->most]));
    return invocation;
}

static int dispatch(const char *const *words)
{
    if (!*words || asks_for_help(*words)) {
        help_overview();
        return *words ? 0 : USAGE_STATUS;
    }
    if (same(*words, "--version") || same(*words, "-V")) {
        puts("nvcc-shim " SHIM_VERSION);
        return 0;
    }
    const CliCommand *command = cli_command_named(*words);
    if (!command)
        cli_unknown_command(*words);
    Invocation invocation = read_invocation(command, words + 1);
    return command->run(&invocation);
}

int main(int argc, char **argv)
{
    int status = dispatch((const char *const *)argv + (argc > 0));
    if (fflush(stdout) != 0)
        stop(problem_new("cannot write the output: %s", strerror(errno)));
    return status;
}
