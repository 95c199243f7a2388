/* Finding toolkits, their layouts and their facts. */
#pragma once

#include "shim/system/system.h"

/* What is known of one CUDA toolkit: where its parts lie, and what it can do. */
#define RUNTIME_HEADER "cuda_runtime_api.h"

/* Paths are relative to the toolkit's root. */
typedef struct {
    const char *include, *libraries, *nvvm;
    bool in_system_folders; /* CUDA's files lie among all others */
} Layout;

typedef struct {
    const char *nvcc; /* the compiler itself: no link and no wrapper */
    const char *root;
    const char *include;
    const Layout *layout;
    const char *defect; /* why it cannot compile, or NULL */
    bool is_mixed;      /* that defect is parts of two releases */
    Version version;    /* that of its headers */

    /* Known once it is asked. */
    bool is_script;
    const char *stamp; /* changes when its files do */
    Archs targets;
    int newest_gcc, newest_clang; /* 0 when it states no limit */
} Toolkit;

/* answers.c. Reads what a toolkit says of itself, in its output and in its headers. */
/* From `nvcc --version`. */
Version answer_version(const char *output);
/* From cuda_runtime_api.h. */
Version answer_header_version(const char *header);
/* From `nvcc --help` and `--list-gpu-code`, or for an old release from the table; sorted. */
Archs answer_targets(Version version, const char *help, const char *listed);
/* From crt/host_config.h, which may be NULL. Sets `newest_gcc` and `newest_clang`. */
void answer_host_limits(Toolkit *toolkit, const char *header);

/* toolkit.c. Learns the facts of a toolkit, from its files and from its nvcc. */
/* The release of the CUDA headers in a directory; none when it has none. */
Version headers_version(const char *include);

/* Looks at its files and runs nothing. */
Toolkit *toolkit_inspect(const char *nvcc);
/* Adds the facts, from the cache or by asking. False, with `defect` set, when it cannot compile. */
bool toolkit_ask(Toolkit *toolkit);
/* Both steps. Check `defect`. */
Toolkit *toolkit_open(const char *nvcc);

bool toolkit_supports(const Toolkit *toolkit, Arch arch);
/* "12.6 in /usr/local/cuda-12.6". */
const char *toolkit_title(const Toolkit *toolkit);

/* The environment for running a script named nvcc: it tells a shim behind it not to come back. */
#define VISITED_VARIABLE "_NVCC_SHIM_VISITED"
const char *visited_with(const char *script);
/* The changes to the environment for running its nvcc on nothing but the words given. */
Strings toolkit_probe_variables(const Toolkit *toolkit);

/* discover.c. Finds toolkits, by looking at files alone. */
typedef VECTOR(Toolkit *) Toolkits;

/* The link in a view that names the nvcc it stands for. */
#define VIEW_LINK ".nvcc"
/* Where `nvcc-shim fetch` publishes, within the state directory. */
#define FETCHED_FOLDER "toolkits"

/*
 * Every toolkit in `search`, where "default" stands for the usual places, and every fetched one.
 * `site_packages`, which may be NULL, is the Python environment of the build.
 */
Toolkits discover_toolkits(Strings search, const char *site_packages);

/* The real nvcc of a toolkit's directory, a view, or an nvcc of any kind; or NULL. */
const char *discover_nvcc_at(const char *path);

typedef struct {
    const char *program; /* what to run: the real nvcc, or a script in front of it */
    const char *nvcc;
} PathEntry;

typedef VECTOR(PathEntry) PathEntries;

/* The first `most` programs named nvcc on PATH that do not lead back to the shim. */
PathEntries discover_on_path(size_t most);

/* layout.c. The ways that toolkits are laid out on disk. */
#define DEBIAN_NVCC "lib/nvidia-cuda-toolkit/bin/nvcc"

/* Sets `layout`, `root` and `include`; the plainest layout when none has headers. */
void layout_detect(Toolkit *toolkit);

const char *layout_cicc(const Toolkit *toolkit);
/* The directory under targets/ in which its nvcc, and Meson, look for headers and libraries. */
const char *layout_target_folder(const Toolkit *toolkit);
/*
 * Whether its nvcc works only through a view: PyPI's finds no libraries, and Debian's takes ptxas
 * and its other tools from PATH, where another toolkit's may come first.
 */
bool layout_needs_view(const Toolkit *toolkit);

/* Whether the directory holds other software too, as /usr and conda's environments do. */
bool layout_is_shared(const char *root);

/* The paths of its entries that are CUDA's own; where names repeat, the first counts. */
Strings layout_headers(const Toolkit *toolkit);
Strings layout_libraries(const Toolkit *toolkit);
Strings layout_tools(const Toolkit *toolkit);

#define PYTORCH_NEEDS "cusparse.h cublas_v2.h cusolverDn.h"
/* Higher for a toolkit with more of what extensions use. */
int layout_completeness(const Toolkit *toolkit);
/* The first header or library that a PyTorch extension needs and this toolkit lacks, or NULL. */
const char *layout_missing_part(const Toolkit *toolkit);
/* The same, of headers alone. */
const char *layout_missing_header(const Toolkit *toolkit);
