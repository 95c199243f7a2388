#include "shim/context/contexts.h"

#define CMAKE_CACHE "CMakeCache.txt"

enum { LARGEST_FILE = 16 * MIB };

/* The release stands after both markers. */
static const struct {
    const char *files, *section, *marker;
} records[] = {
    {"CMakeFiles/[0-9]*/CMakeCUDACompiler.cmake", "", "CMAKE_CUDA_COMPILER_VERSION \""},
    {CMAKE_CACHE, "", "\nCUDA_VERSION:STRING="},
    {"meson-info/intro-compilers.json", "\"id\": \"nvcc\"", "\"version\": \""},
};

static Version release_in(const char *folder)
{
    for (size_t i = 0; i < LENGTH(records); i++) {
        Strings files = path_expand(folder, records[i].files);
        const char *text = files.count ? file_text(files.at[files.count - 1], LARGEST_FILE) : NULL;
        Version release =
            version_at(after_marker(after_marker(text, records[i].section), records[i].marker));
        if (release.major)
            return release;
    }
    return (Version){0};
}

/* Both tools put their objects into directories with names of their own. */
static bool names_their_objects(const Command *command)
{
    const char *patterns = "*CMakeFiles/* *.p/*";
    return command_input(command, patterns) ||
           FIND(output, command_values(command, OPTION_OUTPUT), matches_any(*output, patterns));
}

Configured configured_for(const Command *command)
{
    const char *folder = command && names_their_objects(command) ? working_folder() : NULL;
    for (; folder && !same(folder, "/"); folder = path_parent(folder)) {
        Version release = release_in(folder);
        if (release.major)
            return (Configured){folder, release};
        /* CMake's own test builds have a cache too, and belong to the directory around them. */
        if (!strstr(folder, "/CMakeFiles/") && path_exists(path_join(folder, "CMakeFiles")) &&
            path_exists(path_join(folder, CMAKE_CACHE)))
            break;
    }
    return (Configured){0};
}

const char *configured_nvcc(const char *folder)
{
    const char *cache = file_text(path_join(folder, CMAKE_CACHE), LARGEST_FILE);
    const char *entry = after_marker(cache, "\nCMAKE_CUDA_COMPILER:");
    const char *value =
        after_marker(entry ? entry : after_marker(cache, "\nCUDA_NVCC_EXECUTABLE:"), "=");
    return value && *value == '/' ? before_any(value, "\r\n") : NULL;
}
