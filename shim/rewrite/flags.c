/* The rules for everything but targets. */
#include "shim/rewrite/rewrite.h"

#include <fnmatch.h>

#define HALF_CONVERSION_MACROS "__CUDA_NO_HALF_CONVERSIONS__ __CUDA_NO_BFLOAT16_CONVERSIONS__"
#define HALF_OPERATOR_MACROS "__CUDA_NO_HALF_OPERATORS__ __CUDA_NO_HALF2_OPERATORS__"

static bool glob_matches(const char *glob, const char *text)
{
    return same(glob, text) || fnmatch(glob, text, 0) == 0;
}

/* A pattern that names an option matches it in every spelling, and with no value matches all. */
static bool flag_matches(Flag pattern, Flag flag, const char *text)
{
    if (flag.option->long_name && same(pattern.option->long_name, flag.option->long_name))
        return !pattern.value || glob_matches(pattern.value, flag.value);
    return !pattern.separate && glob_matches(pattern.word, text);
}

static const Setting *remover_of(Flag flag, SettingList removals)
{
    const char *text = flag.separate ? CONCAT(flag.word, " ", flag.value) : flag.word;
    return FIND(setting, removals,
                FIND(pattern, setting->flags, flag_matches(*pattern, flag, text)));
}

static const char *cite(const Setting *setting)
{
    return CONCAT(setting->key->name, " (", setting_origin(setting), ")");
}

static void remove_flags(Command *command, SettingList removals)
{
    EACH_ARGUMENT (argument, command) {
        const Setting *setting = remover_of(argument->flag, removals);
        if (setting && argument->flag.option->kind != OPTION_FILE) {
            command_record(command, flag_text(argument->flag), NULL, cite(setting));
            command_remove(command, argument);
        }
    }
}

static void add_flags(Command *command, SettingList additions)
{
    Flags added = {0};
    EACH (setting, additions) {
        EXTEND(added, setting->flags);
        if (setting->flags.count)
            command_record(command, NULL, setting_text(setting), cite(setting));
    }
    if (added.count)
        command_append(command, added);
}

void rewrite_threads(Command *command, const char *cap_text, const char *reason)
{
    const char *digits = cap_text;
    int cap = take_number(&digits);
    EACH_ARGUMENT (argument, command) {
        digits = argument->flag.option->kind == OPTION_THREADS ? argument->flag.value : "";
        int asked = take_number(&digits);
        /* 0 asks for a thread on every processor. */
        if (*digits || (asked != 0 && asked <= cap))
            continue;
        const char *before = flag_text(argument->flag);
        command_set_value(command, argument, cap_text);
        command_record(command, before, flag_text(argument->flag), reason);
    }
}

void rewrite_flags(Command *command, const Settings *settings)
{
    bool is_cxx = command->driver == DRIVER_CXX;
    remove_flags(command, is_cxx ? settings->cxx_remove : settings->remove);
    add_flags(command, is_cxx ? settings->cxx_add : settings->add);
    if (is_cxx)
        return;
    if (!settings_are(settings, KEY_THREADS, "keep"))
        rewrite_threads(command, settings_value(settings, KEY_THREADS),
                        settings_cite(settings, KEY_THREADS));
    if (settings_are(settings, KEY_HALF_MACROS, "drop"))
        drop_half_macros(command, HALF_ALL, settings_cite(settings, KEY_HALF_MACROS));
}

void rewrite_host_compiler(Command *command, const char *program, const char *reason)
{
    Argument *last = command_last(command, OPTION_HOST_COMPILER);
    Strings before = {0};
    EACH_ARGUMENT (argument, command)
        if (argument->flag.option->kind == OPTION_HOST_COMPILER) {
            PUSH(before, flag_text(argument->flag));
            if (argument != last)
                command_remove(command, argument);
        }
    if (before.count == 1 && same(last->flag.value, program))
        return;
    if (last)
        command_set_value(command, last, program);
    else
        command_append(command, flags_read(STRINGS("-ccbin", program)));
    command_record(command, last ? join(before, " ") : NULL,
                   last ? flag_text(last->flag) : CONCAT("-ccbin ", program), reason);
}

static bool is_half_macro(const char *definition, HalfMacros which)
{
    const char *name = before_any(definition, "=");
    return matches_any(name, HALF_CONVERSION_MACROS) ||
           (which == HALF_ALL && matches_any(name, HALF_OPERATOR_MACROS));
}

/* The macros of one -D, which can define several; none when it cannot hold a half macro. */
static Strings definitions_of(const Argument *argument)
{
    const char *value = argument->flag.value;
    bool may_hold_one = argument->flag.option->kind == OPTION_DEFINE && value &&
                        strstr(value, "__CUDA_NO_") && !strpbrk(value, "\"\\");
    return split(may_hold_one ? value : NULL, ",");
}

bool has_half_macros(const Command *command)
{
    EACH_ARGUMENT (argument, command)
        if (FIND(definition, definitions_of(argument), is_half_macro(*definition, HALF_ALL)))
            return true;
    return false;
}

bool drop_half_macros(Command *command, HalfMacros which, const char *reason)
{
    Strings dropped = {0};
    EACH_ARGUMENT (argument, command) {
        Strings definitions = definitions_of(argument), kept = {0};
        EACH (definition, definitions) {
            if (is_half_macro(*definition, which))
                PUSH(dropped, CONCAT("-D", *definition));
            else
                PUSH(kept, *definition);
        }
        if (kept.count == definitions.count)
            continue;
        if (kept.count)
            command_set_value(command, argument, join(kept, ","));
        else
            command_remove(command, argument);
    }
    if (dropped.count)
        command_record(command, join(dropped, " "), NULL, reason);
    return dropped.count;
}
