/*
 * ccache can run neither lean headers nor steps side by side. So it is given the key as a
 * preprocessed source, and a compiler that only hands over the finished object, if there is one.
 * The errors of a failure are kept in the same way, as the object of another flag.
 */
#include "shim/speed/speed.h"

#include <sys/utsname.h>

#define HAND_OVER "#!/bin/sh\ncp finished.o object.o 2>/dev/null && cat finished.log >&2\n"

enum { LARGEST_TEXT = 1024 * MIB };

const char *objects_ccache(void)
{
    const char *fetched = state_path(FETCHED_CCACHE "/bin/ccache");
    return fetched && is_program(fetched) ? fetched : find_program("ccache");
}

static const char *without(const char *text, Strings places)
{
    EACH (place, places)
        text = replace_all(text, *place, "\1");
    return text;
}

/* A step's program, which nvcc's own PATH may lead to. */
static const char *program_stamp(const Plan *plan, const char *tool)
{
    const char *path = FIRST(change, plan->changes, after_prefix(*change, "PATH="));
    const char *program = path && !strchr(tool, '/') ? find_program_in(search_folders(path), tool)
                                                     : find_program(tool);
    return program ? file_stamp(program) : "";
}

/* The directories of headers have done their work in the text. */
static const char *step_text(const Step *step, const char *view)
{
    Strings words = {0}, kept = {0};
    words_of_setting(step->line, &words);
    for (size_t i = 0; i < words.count; i++)
        if (same(words.at[i], "-isystem") || same(words.at[i], "-I"))
            i++;
        else if (!after_prefix(words.at[i], "-I"))
            PUSH(kept, shell_word(words.at[i]));
    return without(join(kept, " "), STRINGS(view));
}

/*
 * The line marker of an installed header keeps only the file's own name. The rest tells of the
 * environment, and reaches no more than debug information that way.
 */
static const char *with_short_markers(const char *text)
{
    Text shorter = {0};
    RESERVE(shorter, strlen(text));
    for (const char *line = text, *end; *line; line = end + (*end != 0)) {
        end = strchrnul(line, '\n');
        bool is_marker = after_prefix(line, "# ") && isdigit((unsigned char)line[2]);
        const char *quote = is_marker ? memchr(line, '"', (size_t)(end - line)) : NULL;
        const char *name = quote ? memrchr(quote, '/', (size_t)(end - quote)) : NULL;
        if (name && memmem(quote, (size_t)(end - quote), "/include/", strlen("/include/"))) {
            text_add(&shorter, line + 1, (size_t)(quote - line));
            line = name;
        }
        text_add(&shorter, line, (size_t)(end - line) + (*end != 0));
    }
    return text_string(shorter);
}

typedef struct {
    const Plan *plan;
    const Method *method;
} Key;

/* Returns an exit status. It has a process of its own, so that its memory is free for the steps. */
static int write_key(void *argument)
{
    const Plan *plan = ((Key *)argument)->plan;
    const Method *method = ((Key *)argument)->method;
    int key = open(path_join(method->desk, "key.i"), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    Strings places = STRINGS(plan->scratch), parts = STRINGS(method->tools);
    strings_extend(&places, method->places);
    struct utsname machine;
    uname(&machine);
    EACH (step, plan->steps) {
        const char *text = step->kind == STEP_PREPROCESS ? file_text(step->output, LARGEST_TEXT)
                                                         : step_text(step, method->view);
        if (!text || key < 0)
            return 1;
        text = without(with_short_markers(text), places);
        if (!write_all(key, text, strlen(text)))
            return 1;
        strings_extend(&parts, STRINGS(program_stamp(plan, step->tool),
                                       strstr(step->line, "=native") ? machine.nodename : NULL));
    }
    return dprintf(key, "\n%s\n", join(parts, "\n")) < 0 || close(key) != 0;
}

static bool succeeds(const Child *child)
{
    Outcome outcome = child_run(child);
    if (outcome.signal)
        exit_like(&(Outcome){.status = outcome.signal});
    return outcome.succeeded;
}

/* None of the user's own settings for ccache apply, but for the one that turns it off. */
static bool ask_ccache(const Method *method, bool is_failure, int errors)
{
    const char *compiler = state_path("cache/hand-over");
    if (!compiler || !file_ensure(compiler, HAND_OVER, 0700))
        return false;
    Child child = {.words = STRINGS(method->ccache, compiler, "-c", "key.i", "-o", "object.o",
                                    is_failure ? "-ffailed" : NULL),
                   .folder = method->desk,
                   .output = errors,
                   .errors = errors};
    for (char **entry = environ; *entry; entry++)
        if (after_prefix(*entry, "CCACHE_") && !after_prefix(*entry, "CCACHE_DISABLE="))
            PUSH(child.changes, before_any(*entry, "="));
    strings_extend(&child.changes,
                   STRINGS(CONCAT("CCACHE_DIR=", state_path(OBJECTS_FOLDER)),
                           CONCAT("CCACHE_TEMPDIR=", method->desk),
                           CONCAT("CCACHE_MAXSIZE=", OBJECTS_SIZE), "CCACHE_CONFIGPATH=/dev/null",
                           "CCACHE_COMPILERCHECK=none", "CCACHE_NODIRECT=1", "CCACHE_NOHASHDIR=1"));
    return succeeds(&child);
}

bool objects_take(const Plan *plan, const Method *method, const char *log)
{
    int errors = method->ccache ? open(log, O_WRONLY | O_CREAT | O_CLOEXEC, 0600) : -1;
    mode_t mask = umask(0);
    umask(mask);
    return errors >= 0 &&
           succeeds(&(Child){.function = write_key, .argument = &(Key){plan, method}}) &&
           ask_ccache(method, false, errors) &&
           file_copy(path_join(method->desk, "object.o"), plan->object, 0666 & ~mask);
}

static void keep(const Method *method, bool is_failure, const char *file, const char *log)
{
    if (method->ccache && link_write(path_join(method->desk, "finished.log"), log) &&
        link_write(path_join(method->desk, "finished.o"), file))
        ask_ccache(method, is_failure, capture_open());
}

void objects_keep(const Plan *plan, const Method *method, const char *log)
{
    keep(method, false, path_absolute(plan->object), log);
}

bool objects_recall(const Method *method)
{
    return method->ccache && method->recalls && ask_ccache(method, true, capture_open()) &&
           link_write(path_join(method->desk, "recalled"), "object.o");
}

/* A cure may read the file that an error names, so kept errors follow the directories. */
static const char *mark_for(const Method *method, const char *const *place)
{
    return format("\1%td", method->places.at + method->places.count - place);
}

const char *objects_recalled(const Method *method)
{
    const char *errors = file_text(path_join(method->desk, "recalled"), LARGEST_TEXT);
    EACH (place, errors ? method->places : (Strings){0})
        errors = replace_all(errors, mark_for(method, place), *place);
    return errors;
}

void objects_keep_failure(const Method *method, const char *errors)
{
    const char *file = path_join(method->desk, "errors");
    EACH (place, method->places)
        errors = replace_all(errors, *place, mark_for(method, place));
    if (path_exists(path_join(method->desk, "key.i")) &&
        file_write(file, errors, strlen(errors), 0600))
        keep(method, true, file, "/dev/null");
}
