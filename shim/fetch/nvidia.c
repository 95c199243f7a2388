/* NVIDIA's redistributable archives as a source, through curl, which honours the proxies. */
#include "shim/fetch/fetching.h"

#include <sha2.h>
#include <sys/wait.h>

#define NVIDIA_BASE "https://developer.download.nvidia.com/compute/cuda/redist"

enum { HIGHEST_PATCH = 4, CURL_NOT_FOUND = 22, CURL_NO_SUCH_FILE = 37 };

/* Always into a file, which curl empties before a second try and keeps its messages out of. */
static Outcome transfer(const char *url, long long largest, const char *path)
{
    /* Any user can read a command line, so the address and its password go by stdin. */
    int input = capture_open();
    const char *quoted = replace_all(replace_all(url, "\\", "\\\\"), "\"", "\\\"");
    dprintf(input, "url = \"%s\"\n", replace_all(quoted, "\n", "\\n"));
    lseek(input, 0, SEEK_SET);
    Outcome outcome = progress_ask((Child){
        .words = STRINGS("curl", "--silent", "--show-error", "--fail", "--location", "--globoff",
                         "--retry", "2", "--connect-timeout", "30", "--speed-limit", "1",
                         "--speed-time", "60", "--max-filesize", format("%lld", (long long)largest),
                         "--continue-at", "-", "--output", path, "--config", "-"),
        .input = input});
    close(input);
    return outcome;
}

static const char *curl_failure(const Outcome *outcome)
{
    return outcome->error ? CONCAT("curl: ", outcome_text(outcome)) : failure_line(outcome);
}

/* NULL on failure. */
static const char *download_text(const char *url, Outcome *outcome)
{
    const char *path = path_join(store_downloads(), "page");
    unlink(path);
    *outcome = transfer(url, 16LL * MIB, path);
    return outcome->succeeded ? file_text(path, 16 * (size_t)MIB) : NULL;
}

static bool server_answered(const Outcome *outcome)
{
    int status = WEXITSTATUS(outcome->status);
    return outcome->succeeded || status == CURL_NOT_FOUND || status == CURL_NO_SUCH_FILE;
}

static bool is_intact(const char *path, const Download *download)
{
    char sum[SHA256_DIGEST_STRING_LENGTH];
    return same(SHA256File(path, sum), download->sha256);
}

static Problem *download_archive(const char *base, const Download *download, const char *path)
{
    if (is_intact(path, download))
        return NULL;
    const char *url = path_join(base, download->path);
    bool is_resumed = path_exists(path);
    Outcome outcome = transfer(url, download->size, path);
    if (outcome.succeeded && is_intact(path, download))
        return NULL;
    /* The part that was there may be the fault, or the server may not resume. */
    if (is_resumed && unlink(path) == 0)
        return download_archive(base, download, path);
    if (!outcome.succeeded)
        return problem_fix(
            problem_new("download", "cannot download %s: %s", url, curl_failure(&outcome)),
            "run it again to go on; behind a proxy, export https_proxy");
    unlink(path);
    return problem_fix(
        problem_new("checksum", "%s does not have the checksum that its manifest gives", url),
        "run it again; if it persists, the mirror is damaged");
}

static Problem *install(const Offer *offer, const char *folder)
{
    if (!make_folders(folder))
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
static Strings manifest_names(const char *index, Version version)
{
    Strings names = STRINGS(manifest_name_in_index(index, version));
    bool guesses = !names.count && version.minor != ANY_MINOR;
    for (int patch = HIGHEST_PATCH; guesses && patch >= 0; patch--)
        PUSH(names, format("redistrib_%s.%d.json", version_text(version), patch));
    return names;
}

const char *nvidia_offer(const Order *order, Offer *offer)
{
    const char *base = order->mirror ? order->mirror : NVIDIA_BASE;
    while (ends_with(base, "/"))
        base = slice(base, strlen(base) - 1);
    Outcome outcome;
    Strings names = manifest_names(download_text(CONCAT(base, "/"), &outcome), order->version);
    for (size_t i = 0; i < names.count && server_answered(&outcome); i++) {
        const char *url = path_join(base, names.at[i]), *text = download_text(url, &outcome);
        if (!text)
            continue;
        *offer = (Offer){version_at(after_marker(names.at[i], "_")), base, .install = install};
        const char *fault =
            manifest_read(text, offer->version, order->parts, THIS_PLATFORM, &offer->downloads);
        return fault ? format("%s cannot be used: %s", url, fault) : NULL;
    }
    return format("%s gives no manifest of CUDA %s%s%s", base, version_text(order->version),
                  outcome.succeeded ? "" : ": ", outcome.succeeded ? "" : curl_failure(&outcome));
}
