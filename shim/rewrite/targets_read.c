/* From -gencode, -arch and -code to the model. */
#include "shim/rewrite/rewrite.h"

static bool read_name(const char *name, Code *code)
{
    for (CodeKind kind = CODE_MACHINE; kind <= CODE_LTO; kind++) {
        const char *rest = after_prefix(name, code_prefixes[kind]);
        if (rest) {
            *code = (Code){kind, arch_parse(rest)};
            code->from = code->arch;
            return code->arch.number;
        }
    }
    return false;
}

static const char *inside(const char *text, char open, char close)
{
    size_t size = strlen(text);
    return size >= 2 && text[0] == open && text[size - 1] == close ? slice(text + 1, size - 2)
                                                                   : NULL;
}

/* a, "a,b", [a,b] or ["a","b"]. */
static Strings read_list(const char *text)
{
    const char *quoted = inside(text, '"', '"'), *bracketed = inside(text, '[', ']');
    Strings items = split(quoted ? quoted : bracketed ? bracketed : text, ",");
    EACH (item, items)
        if (bracketed && inside(*item, '"', '"'))
            *item = inside(*item, '"', '"');
    return items;
}

static bool add_codes(Group *group, const char *virtual_name, Strings names)
{
    Code from, code;
    if (!read_name(virtual_name, &from) || from.kind == CODE_MACHINE || !names.count)
        return false;
    EACH (name, names) {
        if (!read_name(*name, &code) || code.arch.number < from.arch.number ||
            (code.kind == CODE_PTX && !arch_same(code.arch, from.arch)))
            return false;
        code.from = from.arch;
        code.from_lto = from.kind == CODE_LTO;
        PUSH(group->codes, code);
    }
    return true;
}

static bool read_gencode(Group *group, const char *text)
{
    const char *arch = NULL, *code = NULL;
    while (*(text += strspn(text, ", "))) {
        const char **keyword = after_prefix(text, "arch=") ? &arch : &code;
        if (*keyword || (keyword == &code && !after_prefix(text, "code=")))
            return false;
        text += strlen("arch=");
        const char *end = *text == '['   ? strchr(text, ']')
                          : *text == '"' ? strchr(text + 1, '"')
                                         : text;
        if (!end)
            return false;
        end = strchrnul(end, ',');
        *keyword = slice(text, (size_t)(end - text));
        text = end;
    }
    Strings virtual_names = arch ? read_list(arch) : (Strings){0};
    return code && virtual_names.count == 1 &&
           add_codes(group, virtual_names.at[0], read_list(code));
}

static void add_every_code(Group *group, Archs all, bool majors_only)
{
    Arch newest_major = {0};
    EACH (arch, all) {
        bool starts_major = arch_major(arch->number) != arch_major(newest_major.number);
        if (arch->suffix || (majors_only && !starts_major))
            continue;
        newest_major = starts_major ? *arch : newest_major;
        PUSH(group->codes, {CODE_MACHINE, *arch, *arch});
    }
    if (newest_major.number)
        PUSH(group->codes, {CODE_PTX, newest_major, newest_major});
}

static bool read_arch(Group *group, const char *value, Archs all)
{
    Code code;
    if (same(value, "native"))
        group->native = true;
    else if (same(value, "all") || same(value, "all-major"))
        add_every_code(group, all, same(value, "all-major"));
    else if (!read_name(value, &code))
        return false;
    else if ((group->shorthand = code.kind == CODE_MACHINE))
        group->codes = shorthand_codes(code.arch);
    else
        PUSH(group->codes, code);
    return true;
}

bool targets_read(const Command *command, Archs all, Groups *groups)
{
    const Argument *last_arch = command_last(command, OPTION_ARCH);
    bool has_codes = command_last(command, OPTION_CODE);
    Strings code_names = {0};
    EACH (list, command_values(command, OPTION_CODE))
        strings_extend(&code_names, split(*list, ","));

    EACH_ARGUMENT (argument, command) {
        OptionKind kind = argument->flag.option->kind;
        if (kind != OPTION_GENCODE && kind != OPTION_ARCH)
            continue;
        const char *value = argument->flag.value;
        Group group = {argument, .overridden = kind == OPTION_ARCH && argument != last_arch};
        bool is_valid;
        if (kind == OPTION_GENCODE)
            is_valid = read_gencode(&group, value);
        else if (has_codes && !group.overridden)
            is_valid = add_codes(&group, value, code_names);
        else
            is_valid = read_arch(&group, value, all);
        if (!is_valid)
            return false;
        PUSH(*groups, group);
    }
    return last_arch || !has_codes;
}
