/* From the model back to flags, in the build's own spelling where that can say it. */
#include "shim/rewrite/rewrite.h"

static const char *virtual_name(Code code)
{
    if (code.kind == CODE_PTX && !code.from_lto)
        return code_name(code);
    return arch_name(code_prefixes[code.from_lto ? CODE_LTO : CODE_PTX], code.from);
}

static Flags as_gencodes(Codes codes, Flag pattern)
{
    Flags flags = {0};
    Strings virtual_names = {0};
    EACH (code, codes)
        strings_add_once(&virtual_names, virtual_name(*code));
    EACH (from, virtual_names) {
        Strings names = {0};
        EACH (code, codes)
            if (same(virtual_name(*code), *from))
                strings_add_once(&names, code_name(*code));
        const char *list = names.count > 1 ? CONCAT("[", join(names, ","), "]") : join(names, "");
        PUSH(flags, flag_with_value(pattern, CONCAT("arch=", *from, ",code=", list)));
    }
    return flags;
}

/* The value of an -arch that means exactly these codes, or NULL. */
static const char *as_arch(Codes codes)
{
    if (!codes.at || !arch_same(codes.at->arch, codes.at->from))
        return NULL;
    if (codes.count == 1 && codes.at->kind != CODE_MACHINE && !codes.at->arch.suffix)
        return code_name(*codes.at);
    Codes implied = shorthand_codes(codes.at->arch);
    bool is_shorthand = codes.count == implied.count && codes.at->kind == CODE_MACHINE;
    EACH (code, codes)
        is_shorthand &= codes_have(implied, *code) && !code->from_lto;
    return is_shorthand ? code_name(*codes.at) : NULL;
}

static Flags flags_of(const Group *group, bool may_use_arch)
{
    Flag own = group->argument ? group->argument->flag : flag_read_for(DRIVER_NVCC, "-arch=", NULL);
    if (own.option->kind == OPTION_GENCODE)
        return as_gencodes(group->codes, own);
    const char *arch = may_use_arch ? as_arch(group->codes) : NULL;
    if (!arch)
        return as_gencodes(group->codes, flag_read_for(DRIVER_NVCC, "-gencode=", NULL));
    own = flag_with_value(own, arch);
    return flags_read(STRINGS(own.word, own.separate ? own.value : NULL));
}

/* Once the last -arch is rewritten, its -code flags and the -arch flags it overrode must go too. */
static void remove_companions(Command *command, Groups groups, Strings *before)
{
    EACH (group, groups)
        if (group->overridden && !group->reasons.count) {
            PUSH(*before, flag_text(group->argument->flag));
            command_remove(command, group->argument);
        }
    EACH_ARGUMENT (argument, command)
        if (argument->flag.option->kind == OPTION_CODE) {
            PUSH(*before, flag_text(argument->flag));
            command_remove(command, argument);
        }
}

void targets_write(Command *command, Groups groups)
{
    bool has_arch = command_last(command, OPTION_ARCH);
    EACH (group, groups) {
        if (!group->reasons.count)
            continue;
        Flags flags = flags_of(group, group->argument || !has_arch);
        Strings before = {0}, after = {0};
        EACH (flag, flags)
            PUSH(after, flag_text(*flag));
        if (group->argument) {
            PUSH(before, flag_text(group->argument->flag));
            if (group->argument->flag.option->kind == OPTION_ARCH && !group->overridden)
                remove_companions(command, groups, &before);
            command_replace(command, group->argument, flags);
        } else {
            command_append(command, flags);
        }
        if (before.count || after.count)
            command_record(command, before.count ? join(before, " ") : NULL,
                           after.count ? join(after, " ") : NULL, join(group->reasons, "; "));
    }
}
