#include "shim/fetch/fetching.h"

#include "shim/host/host.h"
#include "shim/speed/speed.h"

/* The parts that an entry was fetched with, so that one that no source has is not asked again. */
#define PARTS_FILE "nvcc-shim-parts"

static const char *megabytes(long long bytes)
{
    return format("%lld MB", (bytes + MEGABYTE - 1) / MEGABYTE);
}

static const char *download_size(const Offer *offer)
{
    long long size = 0;
    EACH (download, offer->downloads)
        size += download->size;
    return CONCAT(offer->is_estimate ? "about " : "", megabytes(size));
}

static Problem *agree_to(const Order *order, const Offer *offer, const char *what)
{
    Problem *plan = problem_new("download-offer", "will download %s from %s: %s", what, offer->from,
                                download_size(offer));
    Strings licences = {0};
    EACH (download, offer->downloads) {
        Strings each = split(replace_all(download->licence, " AND ", ";"), ";");
        EACH (licence, each)
            strings_add_once(&licences, *licence);
    }
    if (order->parts) {
        problem_detail(plan, "parts", "%s", join(parts_titles(order->parts), ", "));
        problem_detail(plan, "licence",
                       "NVIDIA's CUDA Toolkit EULA, https://docs.nvidia.com/cuda/eula/");
    }
    if (licences.count)
        problem_detail(plan, "licence", "as the packages state: %s", join(licences, "; "));
    problem_print(problem_detail(plan, "into", "%s", state_path("")));
    if (order->agreed || !isatty(STDIN_FILENO) || !isatty(STDERR_FILENO))
        return NULL;
    char answer[16];
    fputs("Go on? [Y/n] ", stderr);
    if (fgets(answer, sizeof answer, stdin) && (!*trim(answer) || strchr("yY", *trim(answer))))
        return NULL;
    remove_tree(store_downloads());
    return problem_new("download-declined", "%s was not downloaded", what);
}

static Problem *download(const Order *order, const Offer *offer, const char *what,
                         const char *draft)
{
    Problem *problem = agree_to(order, offer, what);
    progress_expect(offer->downloads);
    if (!problem && (problem = offer->install(offer, draft)) && !problem->fix)
        problem_fix(problem, "check the network and the disk, and run it again to go on");
    progress_expect((Downloads){0});
    return problem;
}

static Problem *publish(const char *link, const char *draft, const Offer *offer, const char *what,
                        const char *remark)
{
    Problem *problem = store_publish(state_path(link), draft);
    if (problem)
        return problem;
    const char *line =
        format("installed %s in %s (%s from %s, %s on disk)%s", what, draft, download_size(offer),
               offer->from, megabytes(bytes_on_disk(draft)), remark);
    say("%s", line);
    journal_append(path_absolute("."), STRINGS(line));
    return NULL;
}

static Toolkit *toolkit_in(const char *entry)
{
    const char *nvcc = discover_nvcc_at(entry);
    return nvcc ? toolkit_open(nvcc) : NULL;
}

static Parts parts_of(const char *entry, const Toolkit *toolkit)
{
    const char *record = file_text(path_join(entry, PARTS_FILE), KIB);
    if (record)
        return parts_titled(split(record, "\n"));
    /* The first release kept no record, and fetched one of these two. */
    Parts whole = parts_up_to(PART_EXTRA);
    return parts_have_libraries(parts_absent(whole, toolkit)) ? parts_up_to(PART_CORE) : whole;
}

/* The fetched toolkit that fills the order. One that falls short adds its parts to the order. */
static Toolkit *already_fetched(Order *order)
{
    Toolkit *found = NULL;
    Parts asked = order->parts;
    EACH (entry, path_expand(state_path(FETCHED_FOLDER), "cuda-*")) {
        Toolkit *toolkit = toolkit_in(*entry);
        if (!toolkit || toolkit->defect || !version_fits(toolkit->version, order->version))
            continue;
        Parts parts = parts_of(*entry, toolkit);
        if (asked & ~parts)
            order->parts |= parts;
        else
            found = toolkit;
    }
    return found;
}

/* Why the download is not what was ordered, or NULL. */
static const char *toolkit_fault(const Order *order, const Toolkit *toolkit)
{
    if (toolkit && toolkit->defect)
        return toolkit->defect;
    if (!toolkit || !version_fits(toolkit->version, order->version))
        return "it has no nvcc of that release";
    const Part *lacking =
        FIND(part, parts_listed(parts_absent(order->parts, toolkit)), part->required);
    return lacking ? CONCAT("it lacks ", lacking->title) : NULL;
}

static Problem *bring_toolkit(const Order *order, Toolkit **toolkit)
{
    Offer offer;
    Problem *problem = sources_offer(order, &offer);
    if (problem)
        return problem;
    const char *release = version_text(offer.version), *what = CONCAT("CUDA ", release);
    const char *name = CONCAT("cuda-", release), *draft = store_draft(name);
    if ((problem = download(order, &offer, what, draft)))
        return problem;

    const char *fault = toolkit_fault(order, *toolkit = toolkit_in(draft));
    if (fault)
        return sources_advise(problem_new("download", "what %s gave is not a working %s: %s",
                                          offer.from, what, fault),
                              order, offer.tried);
    const char *record = join(parts_titles(order->parts), "\n");
    if (!file_write(path_join(draft, PARTS_FILE), record, strlen(record), 0666))
        return state_problem(what);
    Strings absent = parts_titles(parts_absent(order->parts, *toolkit));
    return publish(path_join(FETCHED_FOLDER, name), draft, &offer, what,
                   absent.count ? CONCAT("; not to be had there: ", join(absent, ", ")) : "");
}

static Problem *bring_gcc(const Order *order)
{
    Offer offer;
    const char *why_not = conda_offer_gcc(order, &offer);
    if (why_not)
        return problem_fix(
            problem_detail(problem_new("no-source", "cannot fetch gcc %d", order->version.major),
                           "conda", "%s", why_not),
            "install g++-%d from your system's packages", order->version.major);
    const char *name = format("gcc-%d", offer.version.major), *draft = store_draft(name);
    const char *link = path_join(FETCHED_COMPILERS, name);
    if (is_folder(state_path(link)))
        return NULL;
    Problem *problem = download(order, &offer, name, draft);
    if (problem)
        return problem;

    /* One small link needs its own headers, assembler, linker and libraries. */
    Strings drivers = path_expand(draft, "bin/*-g++");
    const char *output = path_join(store_downloads(), "check.so");
    Outcome check = child_ask(
        (Child){.words = STRINGS(drivers.at ? drivers.at[0] : draft, "-shared", "-include",
                                 "cstdio", "-x", "c++", "/dev/null", "-o", output)});
    if (!check.succeeded)
        return problem_fix(problem_new("download", "the downloaded %s does not work here: %s", name,
                                       failure_line(&check)),
                           "install g++-%d from your system's packages", offer.version.major);
    return publish(link, draft, &offer, name, "");
}

static Problem *bring_ccache(const Order *order)
{
    Offer offer;
    const char *why_not = conda_offer_ccache(order, &offer), *draft = store_draft("ccache");
    Problem *problem = why_not ? NULL : download(order, &offer, "ccache", draft);
    if (problem)
        return problem;
    if (!why_not) {
        Outcome check =
            child_probe(STRINGS(path_join(draft, "bin/ccache"), "--version"), (Strings){0});
        why_not = check.succeeded ? NULL : failure_line(&check);
    }
    if (why_not)
        return problem_fix(
            problem_detail(problem_new("no-source", "cannot fetch ccache"), "conda", "%s", why_not),
            "install ccache from your system's packages");
    return publish(FETCHED_CCACHE, draft, &offer, "ccache", "");
}

/* Clients tell of a full disk in many ways, and some as if the network or the archive were bad. */
static Problem *finish(Problem *problem)
{
    Problem *full = problem && !same(problem->id, "download-declined")
                        ? disk_problem("the download", STATE_DISK, problem_text(problem, ""))
                        : NULL;
    store_sweep();
    return full ? full : problem;
}

Problem *fetch_toolkit(Order order, Toolkit **toolkit, bool *is_new)
{
    *is_new = !(*toolkit = already_fetched(&order));
    return finish(*is_new ? bring_toolkit(&order, toolkit) : NULL);
}

Problem *fetch_gcc(Order order, int major)
{
    if (is_folder(state_path(format(FETCHED_COMPILERS "/gcc-%d", major))))
        return NULL;
    order.version = (Version){major, ANY_MINOR};
    order.parts = 0;
    return finish(bring_gcc(&order));
}

Problem *fetch_ccache(Order order)
{
    order.parts = 0;
    return is_folder(state_path(FETCHED_CCACHE)) ? NULL : finish(bring_ccache(&order));
}
