/* A command line, one word a line, through every rewrite rule. A repair must need no second. */
#include "shim/rewrite/rewrite.h"
#include "tests/fuzz/fuzz.h"

static void choose(Settings *settings, KeyId key, const char *value)
{
    Setting *setting = NEW(Setting);
    *setting = (Setting){&keys[key], value};
    settings->chosen[key] = setting;
}

void fuzz(const char *text, size_t size)
{
    static const Version releases[] = {{11, 0}, {12, 6}, {12, 9}, {13, 0}};
    Toolkit toolkit = {.version = releases[size % LENGTH(releases)]};
    toolkit.targets = archs_of_release(toolkit.version);
    if (toolkit.version.minor == 9)
        archs_parse("90a 100a 100f 101a 103f", &toolkit.targets);
    Settings settings = {0};
    TargetFacts facts = {&toolkit, &settings, .driver_reads = {12, 0}};
    choose(&settings, KEY_THREADS, "2");
    choose(&settings, KEY_HALF_MACROS, "drop");
    choose(&settings, KEY_MIN_ARCH, size % 3 ? "none" : "7.0");
    archs_parse(size % 5 ? "" : "8.6 9.0+PTX", &facts.only);
    archs_parse(size % 7 ? "" : "8.9", &facts.gpus);

    Command command, again;
    if (command_parse(&command, (CommandInput){split(text, "\n")}) || command.opaque)
        return;
    command_include_folders(&command);
    rewrite_flags(&command, &settings);
    rewrite_host_compiler(&command, "g++", "fuzzed");
    if (rewrite_targets(&command, &facts))
        return;
    Problem *problem = command_parse(&again, (CommandInput){command_words(&command)});
    assert(!problem && !again.opaque && !targets_need_work(&again, &toolkit, &(Settings){0}));
}
