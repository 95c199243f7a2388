/* NVIDIA's redistributable archives as a source, through curl, which honours the proxies. */
#include "shim/base/child.h"
#include "shim/base/file.h"
#include "shim/base/path.h"
#include "shim/base/state.h"
#include "shim/fetch/archive.h"
#include "shim/fetch/manifest.h"
#include "shim/fetch/store.h"

#include <sha2.h>
#include <unistd.h>

#define NVIDIA_BASE "https://developer.download.nvidia.com/compute/cuda/redist"

enum { HIGHEST_PATCH = 4 };

static Child curl(const char *url, long long largest)
{
    return (Child){.words = STRINGS("curl", "--fail", "--location", "--globoff", "--retry", "2",
                                    "--connect-timeout", "30", "--speed-limit", "1", "--speed-time",
                                    "60", "--max-filesize", decimal((unsigned long long)largest),
                                    "--url", url)};
}

/* NULL on failure, with `*why` set. */
static const char *download_text(const char *url, const char **why)
{
    Child child = curl(url, 16LL * MIB);
    strings_extend(&child.words, STRINGS("--silent", "--show-error"));
    Outcome outcome = child_ask(child);
    *why = outcome.error ? CONCAT("curl: ", outcome_text(&outcome)) : trim(outcome.text);
    return outcome.succeeded ? outcome.text : NULL;
}

static bool is_intact(const char *path, const Download *download)
{
    char sum[SHA256_DIGEST_STRING_LENGTH];
    return same(SHA256File(path, sum), download->sha256);
}

static Outcome transfer(const char *url, const char *path, const Download *download)
{
    Child child = curl(url, download->size);
    strings_extend(&child.words, STRINGS("--continue-at", "-", "--output", path, "--show-error",
                                         isatty(STDERR_FILENO) ? "--progress-bar" : "--silent"));
    return child_run(&child);
}

static Problem *download_archive(const char *base, const Download *download, const char *path)
{
    if (is_intact(path, download))
        return NULL;
    const char *url = path_join(base, download->path);
    bool is_resumed = path_exists(path);
    Outcome outcome = transfer(url, path, download);
    if (outcome.succeeded && is_intact(path, download))
        return NULL;
    /* The part that was there may be the fault, or the server may not resume. */
    if (is_resumed && !outcome.signal && unlink(path) == 0)
        return download_archive(base, download, path);
    if (!outcome.succeeded)
        return problem_fix(problem_new("cannot download %s: curl: %s", url, outcome_text(&outcome)),
                           "run it again to go on; behind a proxy, export https_proxy");
    unlink(path);
    return problem_fix(problem_new("%s does not have the checksum that its manifest gives", url),
                       "run it again; if it persists, the mirror is damaged");
}

static Problem *install(const Offer *offer, const char *folder)
{
    if (!make_folders(store_downloads()) || !make_folders(folder))
        return state_problem("downloads");
    EACH (download, offer->downloads) {
        say("[%d/%zu] %s", (int)(download - offer->downloads.at) + 1, offer->downloads.count,
            path_name(download->path));
        const char *path = path_join(store_downloads(), path_name(download->path));
        Problem *problem = download_archive(offer->from, download, path);
        if (problem || (problem = archive_unpack(path, folder)))
            return problem;
    }
    /* The archives have lib, but nvcc links from lib64. */
    if (!path_exists(path_join(folder, "lib64")) && !link_write(path_join(folder, "lib64"), "lib"))
        return state_problem(folder);
    return archive_check_links(folder);
}

/* A mirror may have no index; the few names that a release can have are then tried. */
static Strings manifest_names(const char *base, Version version, const char **why)
{
    const char *index = download_text(CONCAT(base, "/"), why);
    const char *listed = manifest_name_in_index(index, version);
    Strings names = STRINGS(listed);
    if (index)
        *why = "its index has no such release; the archives start at 11.4";
    for (int patch = HIGHEST_PATCH; !listed && version.minor != ANY_MINOR && patch >= 0; patch--)
        if (index || strstr(*why, "(22)") || strstr(*why, "(37)")) /* the server answered */
            PUSH(names, format("redistrib_%s.%d.json", version_text(version), patch));
    return names;
}

Problem *nvidia_offer_toolkit(const char *base, Version version, bool minimal, Offer *offer)
{
    base = base ? base : NVIDIA_BASE;
    while (ends_with(base, "/"))
        base = slice(base, strlen(base) - 1);
    const char *why, *why_not_this;
    Strings names = manifest_names(base, version, &why);
    EACH (name, names) {
        const char *text =
            download_text(path_join(base, *name), names.count == 1 ? &why : &why_not_this);
        if (text) {
            *offer = (Offer){version_at(after_marker(*name, "_")), base, .install = install};
            return manifest_read(text, minimal, &offer->downloads);
        }
    }
    Problem *problem =
        problem_new("cannot get the manifest of CUDA %s from %s", version_text(version), base);
    return problem_fix(problem_detail(problem, "why", "%s", why),
                       "check the version and the network; --mirror URL names another address");
}
