#include "shim/cure/cures.h"

/* Of nvcc 12 and gcc 11 on. */
enum { DEFAULT_STANDARD = 17, OLDEST_STANDARD = 11 };

int pytorch_standard(const Command *command)
{
    EACH (folder, command_include_folders(command)) {
        const char *text = file_head(path_join(*folder, "ATen/ATen.h"), KIB).text;
        const char *demand = after_marker(text, "#error C++");
        if (text)
            return demand ? take_number(&demand) : OLDEST_STANDARD;
    }
    return 0;
}

/* From what follows the ++ of c++17 or gnu++1z. */
static int year_of(const char *name)
{
    static const char *const drafts[] = {"0x", "1y", "1z", "2a", "2b", "2c"};
    for (size_t i = 0; i < LENGTH(drafts); i++)
        if (after_prefix(name, drafts[i]))
            return OLDEST_STANDARD + 3 * (int)i;
    return after_prefix(name, "98") ? 0 : take_number(&name);
}

int asked_standard(const Command *command)
{
    const Argument *last = command_last(command, OPTION_STANDARD);
    const char *name = last ? after_marker(last->flag.value, "++") : NULL;
    return name ? year_of(name) : DEFAULT_STANDARD;
}

/* Where the two characters that name the standard are, or NULL. */
static const char *standard_in(Flag flag)
{
    const char *value = flag.option->kind == OPTION_STANDARD     ? flag.value
                        : flag.option->kind == OPTION_HOST_FLAGS ? after_marker(flag.value, "-std=")
                                                                 : NULL;
    const char *name = after_marker(value, "++");
    return name && strlen(name) >= 2 ? name : NULL;
}

void raise_standard(Command *command, int standard, const char *reason)
{
    const char *year = format("%d", standard);
    EACH_ARGUMENT (argument, command) {
        Flag before = argument->flag;
        const char *name = standard_in(before);
        if (!name || year_of(name) >= standard)
            continue;
        command_set_value(
            command, argument,
            CONCAT(slice(before.value, (size_t)(name - before.value)), year, name + 2));
        command_record(command, flag_text(before), flag_text(argument->flag), reason);
    }
    if (command_has(command, OPTION_STANDARD))
        return;
    /* gcc's own default has its extensions. */
    const char *flag = CONCAT(command->driver == DRIVER_CXX ? "-std=gnu++" : "-std=c++", year);
    command_append(command, flags_read_for(command->driver, STRINGS(flag)));
    command_record(command, NULL, flag, reason);
}
