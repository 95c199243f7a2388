/* The table of options, and what every command shares. */
#include "shim/cli/cli.h"

const CliOption cli_options[CLI_OPTIONS] = {
    [CLI_HELP] = {"help", NULL, "show this text", 'h'},
    [CLI_JSON] = {"json", NULL, "print JSON"},
    [CLI_CUDA] = {"cuda", "VERSION", "use this toolkit, whatever is pinned"},
    [CLI_SHELL] = {"shell", "NAME", "bash, zsh, sh or fish (default: the calling shell)"},
    [CLI_PYTHON] = {"python", "PYTHON", "this Python or environment (default: the active one)"},
    [CLI_FETCH] = {"fetch", NULL, "download what this build lacks, without asking"},
    [CLI_FILE] = {"file", "FILE", "write this file (default: .nvccrc in this directory)"},
    [CLI_ALL] = {"all", NULL, "show every entry, not just the last 50"},
    [CLI_MINIMAL] = {"minimal", NULL, "only the compiler and the runtime"},
    [CLI_COMPILER] = {"compiler", NULL, "only a host compiler that suits the toolkit"},
    [CLI_SOURCE] = {"source", "NAME", "conda, pypi or nvidia (default: the first that has it)"},
    [CLI_MIRROR] = {"mirror", "URL", "a copy of the directory of NVIDIA's archives"},
    [CLI_YES] = {"yes", NULL, "do not ask first", 'y'},
    [CLI_FOR_BUILD] = {"for-build"},
    [CLI_TORCH] = {"torch", "FOLDER"},
    [CLI_GCC] = {"gcc", "MAJOR", "only that release of gcc"},
    [CLI_CCACHE] = {"ccache", NULL, "only ccache, with which builds reuse finished objects"},
    [CLI_CLEAR] = {"clear", NULL, "delete them all"},
};

void cli_usage_error(const Problem *problem)
{
    problem_print(problem);
    exit(USAGE_STATUS);
}

const CliCommand *cli_command_named(const CliCommand *commands, const char *name)
{
    Strings names = STRINGS("--version", "--help");
    for (const CliCommand *command = commands; command->name; command++) {
        if (same(command->name, name))
            return command;
        if (command->summary)
            PUSH(names, command->name);
    }
    const char *meant = same(name, "install") ? "fetch" : closest(name, names);
    Problem *problem = problem_new("usage", "unknown command '%s'", name);
    cli_usage_error(meant ? problem_fix(problem, "did you mean '%s'?", meant)
                          : problem_fix(problem, "nvcc-shim --help"));
}

bool cli_takes(const CliCommand *command, const CliOption *option)
{
    return option == &cli_options[CLI_HELP] || matches_any(option->name, command->options);
}

Strings cli_option_names(const CliCommand *command)
{
    Strings names = {0};
    EACH_OPTION (option, command)
        if (option->help)
            PUSH(names, CONCAT("--", option->name));
    return names;
}
