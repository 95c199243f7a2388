#include "shim/fetch/manifest.h"

#include "shim/fetch/json.h"

#include <bsd/stdlib.h>

#if defined(__aarch64__)
#define PLATFORM "linux-sbsa"
#else
#define PLATFORM "linux-x86_64"
#endif

#define MANIFEST_PREFIX "redistrib_"

static const struct {
    const char *name;
    bool in_minimal, required;
} components[] = {
    {"cuda_nvcc", true, true},
    {"cuda_cudart", true, true},
    {"cuda_cccl", true}, /* until 13.2; cuda_thrust before 11.4 */
    {"cccl", true},
    {"cuda_thrust", true},
    {"cuda_crt", true}, /* these three left cuda_nvcc in 13.0 */
    {"libnvvm", true},
    {"libnvptxcompiler", true},
    {"libcublas", false, true},
    {"libcusparse", false, true},
    {"libcusolver", false, true},
    {"libcurand"},
    {"libcufft"},
    {"libnvjitlink"},
    {"cuda_culibos"},
    {"cuda_cuobjdump"},
    {"cuda_nvml_dev"},
    {"cuda_nvprof"}, /* holds cuda_profiler_api.h until 11.7 */
    {"cuda_nvrtc"},
    {"cuda_nvtx"},
    {"cuda_profiler_api"},
};

const char *manifest_name_in_index(const char *index, Version wanted)
{
    const char *newest = NULL;
    while ((index = after_marker(index, MANIFEST_PREFIX))) {
        size_t size = strspn(index, DIGITS ".");
        const char *name = CONCAT(MANIFEST_PREFIX, slice(index, size), "json");
        if (after_prefix(index + size, "json") && version_fits(version_at(index), wanted) &&
            (!newest || strverscmp(name, newest) > 0))
            newest = name;
    }
    return newest;
}

static Problem *bad_manifest(const char *why)
{
    return problem_fix(problem_new("the manifest cannot be used: %s", why),
                       "check the mirror, or fetch another release");
}

static Problem *read_component(const char *name, const json_t *component, Downloads *downloads)
{
    const json_t *archive = json_object_get(component, PLATFORM),
                 *size = json_object_get(archive, "size");
    const char *error = NULL, *size_text = json_is_integer(size)
                                               ? format("%lld", json_integer_value(size))
                                               : text_at(archive, "size");
    Download download = {name, text_at(archive, "relative_path"), lower(text_at(archive, "sha256")),
                         text_at(component, "license"), strtonum(size_text, 1, 1LL << 40, &error)};
    if (!matches_any(download.path, "[a-zA-Z0-9]*.tar*") || strstr(download.path, "..") ||
        !only_holds(download.path, LETTERS DIGITS "_-+./"))
        return bad_manifest(format("%s has the path '%.80s'", name, download.path));
    if (strlen(download.sha256) != 64 || !only_holds(download.sha256, DIGITS "abcdef"))
        return bad_manifest(format("%s has no SHA-256", name));
    if (error)
        return bad_manifest(format("%s has no size", name));
    PUSH(*downloads, download);
    return NULL;
}

Problem *manifest_read(const char *text, bool minimal, Downloads *downloads)
{
    json_error_t error;
    json_t *manifest = json_loads(text, 0, &error);
    if (!manifest)
        return bad_manifest(format("it is not JSON (line %d: %s)", error.line, error.text));
    Problem *problem = NULL;
    for (size_t i = 0; i < LENGTH(components) && !problem; i++) {
        const json_t *component = json_object_get(manifest, components[i].name);
        if (minimal && !components[i].in_minimal)
            continue;
        if (json_object_get(component, PLATFORM))
            problem = read_component(components[i].name, component, downloads);
        else if (components[i].required)
            problem = bad_manifest(format("it has no %s for " PLATFORM, components[i].name));
    }
    json_decref(manifest);
    return problem;
}
