#include "shim/fetch/store.h"

#include "shim/base/file.h"
#include "shim/base/path.h"
#include "shim/base/state.h"
#include "shim/cuda_root/view.h"
#include "shim/host/policy.h"
#include "shim/toolkit/discover.h"

#include <errno.h>
#include <time.h>
#include <unistd.h>

#define STORE "store"
#define INTO_STORE "../" STORE "/"

Problem *store_lock(void)
{
    const char *path = state_path("fetch.lock");
    int lock = path ? lock_file(path, false) : -1;
    if (path && lock < 0 && errno == EWOULDBLOCK) {
        say("waiting for another fetch to finish");
        lock = lock_file(path, true);
    }
    if (lock < 0)
        return state_problem("downloads");
    store_sweep();
    return NULL;
}

const char *store_draft(const char *name)
{
    make_folders(state_path(STORE));
    return state_path(format(STORE "/%s-%llx%x", name, (long long)time(NULL), (unsigned)getpid()));
}

Problem *store_publish(const char *link, const char *draft)
{
    if (!link_write(link, CONCAT(INTO_STORE, path_name(draft))))
        return state_problem(link);
    store_sweep();
    return NULL;
}

bool store_withdraw(const char *link)
{
    const char *target = path_link(link);
    if (!target || !after_prefix(target, INTO_STORE) || unlink(link) != 0)
        return false;
    store_sweep();
    return true;
}

void store_sweep(void)
{
    Strings links = path_expand(state_path(FETCHED_FOLDER), "*"), published = {0};
    strings_extend(&links, path_expand(state_path(FETCHED_COMPILERS), "*"));
    EACH (link, links)
        PUSH(published, path_real(*link));
    Strings entries = path_expand(state_path(STORE), "*");
    EACH (entry, entries) {
        const char *real = path_real(*entry);
        if (real && matches_any(path_name(*entry), "cuda-*-* gcc-*-*") &&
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
