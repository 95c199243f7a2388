/* nvcc-shim: reads the command line and hands it to a command. */
#include "shim/cli/cli.h"

#include <getopt.h>

static noreturn void misused(const CliCommand *command, Problem *problem)
{
    cli_usage_error(problem_fix(problem, "nvcc-shim %s --help", command->name));
}

/* `rest` are the words from that option on. */
static noreturn void unknown_option(const CliCommand *command, const char *const *rest)
{
    const char *given = before_any(*rest, "=");
    Problem *problem = problem_new("usage", "%s has no option %s", command->name, given);
    const char *meant = closest(given, cli_option_names(command));
    if (meant)
        cli_usage_error(problem_fix(problem, "did you mean '%s'?", meant));
    if (command->most == ANY_NUMBER)
        cli_usage_error(problem_fix(problem, "nvcc-shim %s -- %s", command->name,
                                    shell_line(strings_from(rest))));
    misused(command, problem);
}

/* getopt_long also takes --mi for --minimal and -hls for -h, which would let slips pass. */
static bool is_spelled_out(const char *word, const CliOption *option)
{
    return same(word, (const char[]){'-', option->letter, 0}) ||
           same(before_any(word, "="), CONCAT("--", option->name));
}

/* What getopt_long returns for an option. */
static int code_of(const CliOption *option)
{
    return option->letter ? option->letter : UCHAR_MAX + 1 + (int)(option - cli_options);
}

/* Takes in what getopt_long `found` in the first of `words`. */
static void take_option(const CliCommand *command, int found, const char *const *words,
                        Invocation *invocation)
{
    bool is_misused = found == '?' || found == ':';
    const CliOption *option = NULL;
    EACH_OPTION (own, command)
        if (code_of(own) == (is_misused ? optopt : found) && is_spelled_out(*words, own))
            option = own;
    if (!option)
        unknown_option(command, words);
    if (is_misused || (option->value && (!*optarg || same(optarg, "--"))))
        misused(command, problem_new("usage", "--%s takes %s", option->name,
                                     option->value ? "a value" : "no value"));
    if (option == &cli_options[CLI_HELP]) {
        help_for(command);
        exit(0);
    }
    invocation->options[option - cli_options] = option->value ? optarg : "";
}

/* The first word is the command's name. */
static Invocation read_invocation(const CliCommand *command, Strings words)
{
    enum { OPERAND = 1 };
    /* The - keeps the words in their order, and the : leaves the messages to us. */
    const char *letters = "-:";
    VECTOR(struct option) known = {0};
    EACH_OPTION (option, command) {
        PUSH(known, {option->name, option->value ? required_argument : no_argument, NULL,
                     code_of(option)});
        letters = CONCAT(letters, (const char[]){option->letter, 0});
    }
    Invocation invocation = {0};
    while (command->most != ANY_NUMBER || !invocation.operands.count) {
        const char *const *next = words.at + optind;
        int found = getopt_long((int)words.count, (char *const *)words.at, letters, known.at, NULL);
        if (found == -1)
            break;
        if (found == OPERAND)
            PUSH(invocation.operands, optarg);
        else
            take_option(command, found, next, &invocation);
    }
    for (const char *const *word = words.at + optind; *word; word++)
        PUSH(invocation.operands, *word);

    int count = (int)invocation.operands.count;
    if (count < command->fewest)
        misused(command, problem_new("usage", "%s needs %s", command->name, command->operands));
    if (command->most >= 0 && count > command->most && invocation.operands.at)
        misused(command, problem_new("usage", "%s does not take '%s'", command->name,
                                     invocation.operands.at[command->most]));
    return invocation;
}

static int dispatch(const char *const *words)
{
    if (!*words || same(*words, "--help") || same(*words, "-h")) {
        help_overview(cli_commands);
        return *words ? 0 : USAGE_STATUS;
    }
    if (same(*words, "--version") || same(*words, "-V")) {
        puts("nvcc-shim " SHIM_VERSION);
        return 0;
    }
    const CliCommand *command = cli_command_named(cli_commands, *words);
    Invocation invocation = read_invocation(command, strings_from(words));
    invocation.commands = cli_commands;
    return command->run(&invocation);
}

/* At exit, since commands end in many places. An earlier flush that failed has left no cause. */
static void check_output(void)
{
    const char *cause = fflush(stdout) != 0 ? CONCAT(": ", strerror(errno)) : "";
    if (ferror(stdout)) {
        say("cannot write the output%s", cause);
        _exit(1);
    }
}

int main(int argc, char **argv)
{
    atexit(check_output);
    return dispatch((const char *const *)argv + (argc > 0));
}
