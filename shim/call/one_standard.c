#include "shim/call/call.h"

#include <sys/prctl.h>
#include <sys/time.h>

#define STANDARDS "standards"

/* The fields of an object's entry. A command that holds a secret is left out. */
enum { OBJECT, STAMP, STANDARD, SOURCE, DIRECTORY, WORDS };
enum { STANDARD_OF_CCCL = 17, LARGEST_ENTRY = 16 * MIB };

/* Holds the entries of the objects that ask what the call asks; NULL if no cure can raise that. */
static const char *group_of(const Call *call)
{
    const Command *command = call->command;
    int asked = asked_standard(command);
    bool stands_alone = !call->outputs.are_objects && !linked_files(command).count;
    if (!call->outputs.record || stands_alone || !sources_of(command).count ||
        (asked >= STANDARD_OF_CCCL && asked >= pytorch_standard(command)) ||
        !settings_are(&call->context.settings, KEY_CURES, "auto"))
        return NULL;
    return state_path(format(STANDARDS "/%s-%d", digest(STRINGS(build_of_call()->root)), asked));
}

/* None when its object has changed, or is one that the call writes. */
static Strings read_entry(const Call *call, const char *path)
{
    File file;
    Strings entry =
        file_read(path, LARGEST_ENTRY, &file) ? cache_decode(file.text, file.size) : (Strings){0};
    bool holds = entry.count >= WORDS && same(file_stamp(entry.at[OBJECT]), entry.at[STAMP]) &&
                 !strings_have(call->outputs.paths, entry.at[OBJECT]);
    return holds ? entry : (Strings){0};
}

int standard_of_build(const Call *call)
{
    const char *group = group_of(call);
    EACH (path, group ? path_expand(group, "raised/[!.]*") : (Strings){0}) {
        Strings entry = read_entry(call, *path);
        if (entry.count)
            return take_number(&entry.at[STANDARD]);
    }
    return asked_standard(call->command);
}

/* Most of pip's directories are gone after one build. */
static void open_group(const char *group)
{
    if (is_folder(path_join(group, "root")))
        return;
    EACH (root, path_expand(path_parent(group), "*/root"))
        if (!is_folder(*root))
            remove_tree(path_parent(*root));
    link_write(path_join(group, "root"), build_of_call()->root);
}

static void store_entries(const Call *call, const char *directory, int standard)
{
    Strings words = call->command->original;
    bool has_secret = hash_of(masked_words(words)) != hash_of(words);
    EACH (object, call->outputs.paths) {
        Strings entry = STRINGS(*object, file_stamp(*object), format("%d", standard),
                                path_absolute(sources_of(call->command).at[0]), path_absolute("."));
        if (!has_secret) {
            PUSH(entry, invoked_path());
            strings_extend(&entry, words);
        }
        Text text = cache_encode(entry);
        if (path_exists(*object))
            file_write(path_join(directory, digest(STRINGS(*object))), text.at, text.count, 0600);
    }
}

static void compile_entry(const Call *call, Strings entry)
{
    /* The compile looks for its build above it, and past processes of this name. */
    prctl(PR_SET_NAME, "nvcc");
    Outcome outcome = {0};
    if (entry.count > WORDS)
        outcome = child_run(
            &(Child){.words = strings_from(entry.at + WORDS), .folder = entry.at[DIRECTORY]});
    if (outcome.signal)
        exit_like(&outcome);
    if (!outcome.succeeded)
        refuse_on(call, problem_fix(problem_new("mixed-standards",
                                                "a cure raised this build's C++ standard, and %s "
                                                "must be compiled again with it",
                                                entry.at[OBJECT]),
                                    "%s", build_again()));
}

bool standard_settle(const Call *call, int standard)
{
    const char *group = group_of(call);
    int lock = group ? lock_file(path_join(group, "lock"), true) : -1;
    if (lock < 0)
        return true;
    open_group(group);
    bool is_raised = standard > asked_standard(call->command),
         is_behind = standard < standard_of_build(call);
    if (!is_behind && (is_raised || call->outputs.are_objects))
        store_entries(call, path_join(group, is_raised ? "raised" : "asked"), standard);

    VECTOR(Strings) behind = {0};
    EACH (path, is_raised ? path_expand(group, "asked/[!.]*") : (Strings){0}) {
        Strings entry = read_entry(call, *path);
        /* Should this build end early, the next one finds the object out of date. */
        if (entry.count && utimes(entry.at[OBJECT], (struct timeval[]){{1}, {1}}) == 0 &&
            path_exists(entry.at[SOURCE]))
            PUSH(behind, entry);
        unlink(*path);
    }
    close(lock);
    EACH (entry, behind)
        compile_entry(call, *entry);
    return !is_behind && (call->outputs.are_objects || !behind.count);
}
