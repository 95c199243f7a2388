/* --help, and the `help` command. */
#include "shim/cli/cli.h"

void help_overview(const CliCommand *commands)
{
    puts("nvcc-shim gives each build the CUDA toolkit that its PyTorch needs, and repairs its "
         "flags.\n"
         "\nUsage: nvcc-shim COMMAND [OPTION...]\n"
         "       nvcc-shim --version\n\nCommands:");
    for (const CliCommand *command = commands; command->name; command++)
        if (command->summary)
            printf("  %-11s %s\n", command->name, command->summary);
    puts("\nExamples:\n  nvcc-shim doctor\n  nvcc-shim fetch\n"
         "  nvcc-shim run -- pip install PACKAGE\n"
         "\nEvery command takes --help.");
}

void help_for(const CliCommand *command)
{
    printf(
        "Usage: nvcc-shim %s\n",
        trim(CONCAT(command->name, *command->options ? " [OPTION...] " : " ", command->operands)));
    if (!command->summary)
        return;
    printf("\nnvcc-shim %s: %s.\n%s\n", command->name, command->summary, command->details);
    puts("\nOptions:");
    EACH_OPTION (option, command)
        if (option->help)
            printf("  --%-15s %s\n", CONCAT(option->name, " ", option->value), option->help);
    printf("\nExamples:\n  %s\n", replace_all(command->examples, "\n", "\n  "));
}

static void help_settings(void)
{
    puts("Settings, strongest first: NVCC_SHIM_<KEY> in the environment, the nearest .nvccrc,\n"
         "~/.nvccrc, ~/.config/nvcc-shim/config, /etc/nvcc-shim/config. The first keyword of each\n"
         "is its default.\n");
    for (const Key *key = keys; key < keys + KEY_COUNT; key++)
        printf("  %-14s %s\n  %-14s   %s\n", key->name, key->summary, "", key_values(key));
}

int command_help(const Invocation *invocation)
{
    const char *topic = invocation->operands.at ? invocation->operands.at[0] : NULL;
    if (!topic)
        help_overview(invocation->commands);
    else if (same(topic, "settings"))
        help_settings();
    else if (same(topic, "cures"))
        help_cures();
    else
        help_for(cli_command_named(invocation->commands, topic));
    return 0;
}
