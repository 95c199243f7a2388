#include "shim/fetch/fetching.h"

typedef struct {
    const char *name, *title;
    int first_major;
    bool has_jetson_builds;
    const char *(*offer)(const Order *order, Offer *offer);
} SourceRow;

/* In the order of trying. Only conda-forge has a library's headers without the library. */
static const SourceRow sources[SOURCE_COUNT] = {
    [SOURCE_CONDA] = {"conda", "conda-forge", 12, false, conda_offer},
    [SOURCE_PYPI] = {"pypi", "PyPI", 13, false, pypi_offer},
    [SOURCE_NVIDIA] = {"nvidia", "NVIDIA's server", 11, true, nvidia_offer},
};

static const SourceRow *source_named(const char *name)
{
    return FIND(source, ROWS(sources),
                same(lower(name), source->name) || same(lower(name), source->title));
}

static Strings all_names(void)
{
    Strings names = {0};
    EACH (source, ROWS(sources))
        PUSH(names, source->name);
    return names;
}

Problem *sources_check(const char *names)
{
    Strings list = split(names, ", ");
    bool known = (!names || list.count) && !FIND(name, list, !source_named(*name));
    return known ? NULL
                 : problem_fix(problem_new("usage", "unknown source '%s'", names),
                               "name one of %s, or several with commas", join(all_names(), ", "));
}

/* What rules the source out without asking it, or NULL. */
static const char *objection(const SourceRow *source, Version version)
{
    if (version.major < source->first_major)
        return format("%s starts at %d.0", source->title, source->first_major);
    if (!source->has_jetson_builds && platform_needs_jetson_build(THIS_PLATFORM, version))
        return format("%s has it for Arm servers, not for Jetson", source->title);
    return NULL;
}

Problem *sources_advise(Problem *problem, const Order *order, Strings tried)
{
    bool is_too_old = true;
    EACH (source, ROWS(sources)) {
        if (objection(source, order->version))
            continue;
        is_too_old = false;
        if (!strings_have(tried, source->name))
            return problem_fix(problem, "nvcc-shim fetch --source %s %s", source->name,
                               version_text(order->version));
    }
    return problem_fix(problem, is_too_old
                                    ? "install that release from NVIDIA's own installer"
                                    : "check the release and the network; behind a proxy, export "
                                      "https_proxy");
}

Problem *sources_offer(const Order *order, Offer *offer)
{
    Strings names = order->sources  ? split(order->sources, ", ")
                    : order->mirror ? STRINGS(sources[SOURCE_NVIDIA].name)
                                    : all_names();
    Problem *problem =
        problem_new("no-source", "cannot fetch CUDA %s", version_text(order->version));
    Strings tried = {0};
    EACH (name, names) {
        const SourceRow *source = source_named(*name);
        const char *why_not = objection(source, order->version);
        PUSH(tried, source->name);
        if (!why_not && !(why_not = source->offer(order, offer))) {
            offer->tried = tried;
            return NULL;
        }
        problem_detail(problem, source->name, "%s", why_not);
    }
    return sources_advise(problem, order, tried);
}
