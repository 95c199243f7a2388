/* Downloads of toolkits and compilers. */
#pragma once

#include "shim/toolkit/toolkits.h"

#include <jansson.h>

/* archive.c. Unpacks archives into one directory, and lets nothing in them leave it. */
/* Adds the content of the archive's top directory to `folder`. */
Problem *archive_unpack(const char *archive, const char *folder);
/* After the last archive, since links from several can combine. */
Problem *archive_check_links(const char *folder);

/* parts.c. The parts of a toolkit, what each source calls them, and which a purpose needs. */
typedef enum { SOURCE_CONDA, SOURCE_PYPI, SOURCE_NVIDIA, SOURCE_COUNT } SourceId;

typedef enum {
    PART_CORE,    /* nothing compiles without it */
    PART_SMALL,   /* many extensions need it, and PyTorch's wheels lack it */
    PART_LIBRARY, /* PyTorch's wheels may have it */
    PART_EXTRA    /* only a whole toolkit has it */
} PartKind;

typedef struct {
    const char *title;
    PartKind kind;
    bool required;
    const char *file; /* shows that it is there, from the headers' directory or the root; or NULL */
    /* conda's packages, the extras of PyPI's cuda-toolkit, and the components of a manifest */
    const char *names[SOURCE_COUNT];
    Version since;
} Part;

/* A set, with one bit for each row of the table. */
typedef unsigned Parts;
typedef VECTOR(Part) PartList;

PartList parts_listed(Parts parts);
Parts parts_up_to(PartKind kind);
/* What a build lacks beside the wheels in this site-packages directory. */
Parts parts_for_build(const char *site_packages);

/* Whether they hold the libraries that any PyTorch links, which so come from no wheels. */
bool parts_have_libraries(Parts parts);
/* The names that a source has for the part in this release. */
Strings part_names(const Part *part, SourceId source, Version version);

Strings parts_titles(Parts parts);
Parts parts_titled(Strings titles);
/* Those of `parts` that should be in the toolkit and are not. */
Parts parts_absent(Parts parts, const Toolkit *toolkit);

/* What a source of toolkits is asked for, and what it answers. */
enum { MEGABYTE = 1000 * 1000 };

/* What is asked of the sources. */
typedef struct {
    Version version;
    Parts parts;
    const char *sources; /* their names, with commas; NULL for all */
    const char *mirror;  /* stands in for NVIDIA's server; may be NULL */
    const char *torch;   /* the building PyTorch's directory; may be NULL */
    bool agreed;         /* nobody is to be asked */
} Order;

typedef struct {
    const char *path, *sha256, *licence;
    long long size;
} Download;

typedef VECTOR(Download) Downloads;

typedef struct Offer {
    Version version;
    const char *from; /* a registry's name, or the address of the archives */
    Downloads downloads;
    bool keeps_stubs;    /* of the libraries that conda leaves out */
    bool is_estimate;    /* of the downloads' size */
    Strings client;      /* the start of the registry client's command */
    const char *channel; /* conda-forge, or the user's mirror of it */
    Strings packages;    /* what that is asked for */
    Strings tried;       /* the names of the sources up to this one */
    Problem *(*install)(const struct Offer *offer, const char *folder);
} Offer;

/* Each returns why it has no offer, in a line; or NULL. */
const char *conda_offer(const Order *order, Offer *offer);
const char *pypi_offer(const Order *order, Offer *offer);
const char *nvidia_offer(const Order *order, Offer *offer);
/* The newest gcc up to the order's version. */
const char *conda_offer_gcc(const Order *order, Offer *offer);
const char *conda_offer_ccache(const Order *order, Offer *offer);

/*
 * source.c. The places that a toolkit can come from. Each first makes an offer, and then installs
 * it.
 */
/* For a list of sources that names an unknown one. */
Problem *sources_check(const char *names);
/* The offer of the first source that has the toolkit. */
Problem *sources_offer(const Order *order, Offer *offer);
/* Gives the problem a fix: a source that may have the toolkit and is not among `tried`. */
Problem *sources_advise(Problem *problem, const Order *order, Strings tried);

/*
 * fetch.c. Brings a toolkit or a gcc into the store. Each needs the store's lock, and leaves no
 * draft.
 */
/* `*is_new` tells whether the store lacked it. */
Problem *fetch_toolkit(Order order, Toolkit **toolkit, bool *is_new);
/* That gcc, or the nearest lower one that there is. */
Problem *fetch_gcc(Order order, int major);
Problem *fetch_ccache(Order order);

/*
 * installer.c. pip or uv, which get packages by the user's own settings, without changing any
 * environment.
 */
#define NO_INSTALLER "neither pip nor uv is installed"

/* The start of a command that installs wheels for `*python`; empty when there is no installer. */
Strings installer_find(const Order *order, const char **python);
/* Installs into `folder`. Returns why it could not, or NULL. */
const char *installer_run(Strings installer, Strings requirements, const char *folder);

/* A copy of an object's string member; empty when there is none. */
static inline const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return CONCAT(text ? text : "");
}

/* What the sources call this machine. */
typedef enum { PLATFORM_X86, PLATFORM_ARM_SERVER, PLATFORM_JETSON } Platform;

#if defined(__aarch64__)
#define CONDA_PLATFORM "linux-aarch64"
#define MULTIARCH "aarch64-linux-gnu"
#define THIS_PLATFORM (path_exists("/etc/nv_tegra_release") ? PLATFORM_JETSON : PLATFORM_ARM_SERVER)
#else
#define CONDA_PLATFORM "linux-64"
#define MULTIARCH "x86_64-linux-gnu"
#define THIS_PLATFORM PLATFORM_X86
#endif

/* From CUDA 13 a Jetson shares the servers' toolkit. */
static inline bool platform_needs_jetson_build(Platform platform, Version cuda)
{
    return platform == PLATFORM_JETSON && cuda.major < 13;
}

static inline const char *platform_in_manifest(Platform platform, Version cuda)
{
    if (platform == PLATFORM_X86)
        return "linux-x86_64";
    return platform_needs_jetson_build(platform, cuda) ? "linux-aarch64" : "linux-sbsa";
}

/* manifest.c. NVIDIA's index and manifests of redistributable archives. */
/* The manifest of the newest release in the index that fits `wanted`, or NULL. */
const char *manifest_name_in_index(const char *index, Version wanted);
/* The archives that hold the parts. Returns what is wrong with the manifest, or NULL. */
const char *manifest_read(const char *text, Version version, Parts parts, Platform platform,
                          Downloads *downloads);

/* progress.c. Runs a registry's client, and shows our own progress in place of its chatter. */
/* Names what the next clients will bring; none when they are done. */
void progress_expect(Downloads downloads);
/* As child_ask. A terminal meanwhile shows how much of that has arrived, or else the time. */
Outcome progress_ask(Child child);
/* The line of a client's output that best says why it failed. */
const char *failure_line(const Outcome *outcome);

/* What the files under a directory take. */
long long bytes_on_disk(const char *folder);

/*
 * store.c. Where fetched things live. Each is made in a directory of its own under store/, where
 * nothing looks for it, and counts as installed only once a link under toolkits/ or compilers/
 * points to it.
 */
/* Waits for other fetches, then clears away what an interrupted one left. Held until exit. */
Problem *store_lock(void);
/* A path for a new entry, which does not exist yet. */
const char *store_draft(const char *name);
/*
 * Makes `link` lead to the draft, in place of any earlier entry. That one stays, for the builds
 * that name it.
 */
Problem *store_publish(const char *link, const char *draft);
/* Deletes its entry and the earlier ones. False when `link` is not one that store_publish made. */
bool store_withdraw(const char *link);
/* Deletes every entry that was never published, or is withdrawn. */
void store_sweep(void);

/* Keeps downloads until a fetch has succeeded, so that one that was cut off can go on. */
const char *store_downloads(void);
