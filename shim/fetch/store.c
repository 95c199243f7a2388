#include "shim/fetch/fetching.h"

#include "shim/cuda_root/cuda_root.h"
#include "shim/host/host.h"
#include "shim/speed/speed.h"

#define STORE "store"
#define REPLACED "replaced"
#define INTO_STORE "../" STORE "/"

Problem *store_lock(void)
{
    const char *path = state_path("fetch.lock");
    int lock = path ? lock_file(path, false) : -1;
    if (path && lock < 0 && errno == EWOULDBLOCK) {
        say("waiting for another fetch to finish");
        lock = lock_file(path, true);
    }
    if (lock < 0 || !make_folders(store_downloads()))
        return state_problem("downloads");
    store_sweep();
    return NULL;
}

const char *store_draft(const char *name)
{
    return state_path(format(STORE "/%s-%llx%x", name, (long long)time(NULL), (unsigned)getpid()));
}

/* The name of the entry that `link` leads to; NULL when store_publish did not make it. */
static const char *entry_behind(const char *link)
{
    const char *target = path_link(link);
    return target ? after_prefix(target, INTO_STORE) : NULL;
}

Problem *store_publish(const char *link, const char *draft)
{
    const char *earlier = entry_behind(link);
    bool is_kept = !earlier || link_write(state_path(path_join(REPLACED, earlier)),
                                          CONCAT(INTO_STORE, earlier));
    return is_kept && link_write(link, CONCAT(INTO_STORE, path_name(draft))) ? NULL
                                                                             : state_problem(link);
}

bool store_withdraw(const char *link)
{
    if (!entry_behind(link))
        return false;
    EACH (each, path_expand(state_path(REPLACED), CONCAT(path_name(link), "-*")))
        unlink(*each);
    bool withdrawn = unlink(link) == 0;
    store_sweep();
    return withdrawn;
}

void store_sweep(void)
{
    Strings published = {0};
    EACH (folder, STRINGS(FETCHED_FOLDER, FETCHED_COMPILERS, path_parent(FETCHED_CCACHE), REPLACED))
        EACH (link, path_expand(state_path(*folder), "*"))
            PUSH(published, path_real(*link));
    EACH (entry, path_expand(state_path(STORE), "*")) {
        const char *real = path_real(*entry);
        if (real && matches_any(path_name(*entry), "cuda-*-* gcc-*-* ccache-*") &&
            !strings_have(published, real)) {
            views_remove_under(real);
            remove_tree(*entry);
        }
    }
}

const char *store_downloads(void)
{
    return state_path(STORE "/downloads");
}
