#include "shim/build/builds.h"

#define RUNNING "builds/running"

/* A process on another host cannot be looked at, so its build ends after this long. */
enum { FOREIGN_SECONDS = 12 * 60 * 60, LARGEST_FILE = 16 * MIB };

static const char *path_of(const char *id)
{
    return id ? state_path(path_join(RUNNING, id)) : NULL;
}

/* Each fact is its kind, its text and a NUL. */
static Strings facts_in(File file, Fact kind)
{
    Strings facts = FILTER(fact, split_at_nuls(file.text, file.size), **fact == (char)kind);
    EACH (fact, facts)
        ++*fact;
    return facts;
}

Strings running_facts(const char *id, Fact kind)
{
    File file;
    const char *path = path_of(id);
    return path && file_read(path, LARGEST_FILE, &file) ? facts_in(file, kind) : (Strings){0};
}

const char *running_fact(const char *id, Fact kind)
{
    return FIRST(fact, running_facts(id, kind), *fact);
}

Strings running_builds(void)
{
    const char *directory = state_path(RUNNING);
    Strings living = {0};
    EACH (id, directory ? folder_names(directory) : (Strings){0}) {
        struct stat status;
        Life life = process_life(*id);
        if (life == LIFE_RUNNING || (life == LIFE_UNKNOWN && stat(path_of(*id), &status) == 0 &&
                                     time(NULL) - status.st_mtime < FOREIGN_SECONDS))
            PUSH(living, *id);
        else
            running_end(*id);
    }
    return living;
}

Strings running_add(const char *id, Fact kind, Strings texts)
{
    File file = {0};
    const char *path = path_of(id);
    int lock = path ? lock_file(path, true) : -1;
    if (lock < 0)
        return texts;
    if (file_read_open(lock, LARGEST_FILE, &file) && !file.size) {
        fchmod(lock, 0600);
        running_builds(); /* which clears away those that have ended */
    }
    Set known = set_of(facts_in(file, kind));
    Strings fresh = FILTER(text, texts, !set_has(&known, *text));
    Text added = {0};
    EACH (text, fresh)
        text_add(&added, format("%c%s", kind, *text), strlen(*text) + 2);
    /* Every compile reads the file, so past this size a notice may come twice. */
    if (file.size < MIB || (kind != FACT_NOTICE && kind != FACT_WAITING))
        write_all(lock, added.at, added.count);
    close(lock);
    return fresh;
}

void running_end(const char *id)
{
    if (path_of(id))
        unlink(path_of(id));
}

const char *running_title(const char *id)
{
    Strings parts = split(id, " ");
    return format("process %s on %s", parts.at[1], parts.at[0]);
}

const char *running_user_of(const char *directory)
{
    return FIRST(id, running_builds(),
                 FIND(program, running_facts(*id, FACT_PROGRAM),
                      path_real(*program) && path_within(path_real(*program), directory))
                     ? *id
                     : NULL);
}
