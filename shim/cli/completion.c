/* The `completion` command. */
#include "shim/cli/cli.h"

#define EACH_COMMAND(command)                                                                      \
    for (const CliCommand *command = commands; command->summary; command++)

static const char *command_names(const CliCommand *commands)
{
    Strings names = {0};
    EACH_COMMAND (command)
        PUSH(names, command->name);
    return join(names, " ");
}

static void print_cases(const CliCommand *commands)
{
    EACH_COMMAND (command)
        printf("    %s) choices='%s' ;;\n", command->name, join(cli_option_names(command), " "));
}

static void print_bash(const CliCommand *commands)
{
    printf("_nvcc_shim() {\n    local choices= word=${COMP_WORDS[COMP_CWORD]}\n"
           "    case ${COMP_WORDS[1]} in\n");
    print_cases(commands);
    printf("    esac\n    [[ $word == -* ]] || choices=\n"
           "    ((COMP_CWORD > 1)) || choices='%s --help --version'\n"
           "    mapfile -t COMPREPLY < <(compgen -W \"$choices\" -- \"$word\")\n}\n"
           "complete -o default -F _nvcc_shim nvcc-shim\n",
           command_names(commands));
}

static void print_zsh(const CliCommand *commands)
{
    printf("#compdef nvcc-shim\n_nvcc-shim() {\n    local choices=\n    case $words[2] in\n");
    print_cases(commands);
    printf("    esac\n    if ((CURRENT == 2)); then compadd -- %s --help --version\n"
           "    elif [[ $words[CURRENT] == -* ]]; then compadd -- ${=choices}\n    else _files; "
           "fi\n}\n"
           "if [[ $funcstack[1] == _nvcc-shim ]]; then _nvcc-shim; else compdef _nvcc-shim "
           "nvcc-shim; fi\n",
           command_names(commands));
}

static void print_fish(const CliCommand *commands)
{
    EACH_COMMAND (command) {
        printf("complete -c nvcc-shim -f -n __fish_use_subcommand -a %s -d %s\n", command->name,
               fish_word(command->summary));
        EACH_OPTION (option, command)
            if (option->help)
                printf("complete -c nvcc-shim -n '__fish_seen_subcommand_from %s' -l %s%s -d %s\n",
                       command->name, option->name, option->value ? " -r" : "",
                       fish_word(option->help));
    }
}

int command_completion(const Invocation *invocation)
{
    const char *shell = invocation->operands.at[0];
    if (same(shell, "bash"))
        print_bash(invocation->commands);
    else if (same(shell, "zsh"))
        print_zsh(invocation->commands);
    else if (same(shell, "fish"))
        print_fish(invocation->commands);
    else
        cli_usage_error(
            problem_fix(problem_new("usage", "there are no completions for '%s'", shell),
                        "name bash, zsh or fish"));
    return 0;
}
