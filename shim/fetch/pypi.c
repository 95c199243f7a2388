/* PyPI as a source: NVIDIA's cuda-toolkit package pins the wheels of each release. */
#include "shim/fetch/fetching.h"

#define PACKAGE "cuda-toolkit"
#define RECORD_PREFIX "cuda_toolkit-"

/* Neither pip nor uv tells a size before it downloads. These are of 13.3's wheels. */
enum { COMPILER_MEGABYTES = 120, LIBRARY_MEGABYTES = 60, ALL_LIBRARIES_MEGABYTES = 1200 };

static Problem *install(const Offer *offer, const char *folder)
{
    const char *why =
        installer_run(offer->client, offer->packages, path_join(folder, "site-packages"));
    if (why)
        return problem_detail(problem_new("download", "the download from PyPI failed"), "why", "%s",
                              why);
    const char *root = format("site-packages/nvidia/cu%d", offer->version.major);
    /* nvlink looks there for what -dlto needs. */
    Strings nvvm = path_expand(folder, path_join(root, "lib/libnvvm.so.*"));
    if (nvvm.at &&
        !link_write(path_join(folder, path_join(root, "nvvm/lib64/libnvvm.so")), nvvm.at[0]))
        return state_problem(folder);
    /* A toolkit is known by where its bin/nvcc really lies. */
    return link_write(path_join(folder, "bin"), path_join(root, "bin")) ? NULL
                                                                        : state_problem(folder);
}

static long long estimated_size(Parts parts)
{
    size_t libraries = FILTER(part, parts_listed(parts), part->kind == PART_LIBRARY).count;
    long long more = parts_have_libraries(parts) ? ALL_LIBRARIES_MEGABYTES
                                                 : (long long)libraries * LIBRARY_MEGABYTES;
    return (COMPILER_MEGABYTES + more) * MEGABYTE;
}

const char *pypi_offer(const Order *order, Offer *offer)
{
    const char *python, *folder = path_join(store_downloads(), PACKAGE);
    *offer = (Offer){.from = "PyPI", .is_estimate = true, .install = install};
    offer->client = installer_find(order, &python);
    if (!offer->client.count)
        return NO_INSTALLER;

    /* Without extras it is a few kilobytes, and tells whether the release exists. */
    say("asking PyPI for CUDA %s", version_text(order->version));
    const char *why = installer_run(
        offer->client, STRINGS(format(PACKAGE "==%s.*", version_text(order->version))), folder);
    Strings records = path_expand(folder, RECORD_PREFIX "*.dist-info");
    if (why || !records.at)
        return why ? why : "the installer did not install " PACKAGE;
    offer->version = version_at(after_prefix(path_name(records.at[0]), RECORD_PREFIX));

    Strings extras = {0};
    EACH (part, parts_listed(order->parts))
        strings_extend(&extras, part_names(part, SOURCE_PYPI, offer->version));
    PUSH(offer->packages,
         format(PACKAGE "[%s]==%s.*", join(extras, ","), version_text(offer->version)));
    PUSH(offer->downloads, {.licence = "", .size = estimated_size(order->parts)});
    return NULL;
}
