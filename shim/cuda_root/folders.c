#include "shim/cuda_root/cuda_root.h"

static Version library_version(const char *folder)
{
    const char *real = path_real(path_join(folder, "libcudart.so"));
    if (!real && !path_expand(folder, "libcudart*").count)
        return (Version){0};
    Version headers =
        headers_version(path_join(path_parent(real ? path_parent(real) : folder), "include"));
    Version named = version_at(after_marker(real, "libcudart.so."));
    return !named.major || named.major == headers.major ? headers
                                                        : (Version){named.major, ANY_MINOR};
}

static const char *own_root(const char *base)
{
    const char *root = path_parent(base);
    if (same(path_name(path_parent(root)), "targets"))
        root = path_prefix(root);
    return path_exists(path_join(root, "bin/nvcc")) && !layout_is_shared(root) ? root : NULL;
}

CudaFolder cuda_folder_at(const char *path, bool is_library)
{
    const char *base = path_absolute(path), *place = is_library ? "lib64" : "include";
    /* PyTorch's hold no toolkit. Compilers search the other two last, whatever the command says. */
    if (strstr(base, "-packages/torch/") || matches_any(base, "/usr/include /usr/local/include"))
        return (CudaFolder){0};
    if (matches_any(base, "*/include/cccl */include/nvtx3 */lib/stubs */lib64/stubs")) {
        place = path_join(place, path_name(base));
        base = path_parent(base);
    }
    Version version = {0};
    if (is_library)
        version = library_version(base);
    else if (same(path_name(base), "include"))
        version = headers_version(base);
    if (!version.major)
        return (CudaFolder){0};
    return (CudaFolder){.path = path,
                        .version = version,
                        .root = own_root(base),
                        .place = place,
                        .is_library = is_library};
}

CudaFolder cuda_folder_of_door(const char *door)
{
    const char *view = door_view(door);
    return (CudaFolder){
        .path = door, view ? view_release(view) : (Version){0}, door, .is_door = true};
}

static CudaFolder folder_of(Flag flag, bool links, const char *door)
{
    OptionKind kind = flag.option->kind;
    const char *path = flag.value;
    bool is_runtime =
        kind == OPTION_INPUT && matches_any(path_name(path), "libcudart.so* libcudart_static.a");
    bool is_library = links && (kind == OPTION_LIBRARY_PATH || is_runtime);
    if (!path || (kind != OPTION_INCLUDE_PATH && !is_library))
        return (CudaFolder){0};
    path = replace_all(is_runtime ? path_parent(path) : path, "\"", "");
    if (!door || !door_is_named(door, path))
        return cuda_folder_at(path, is_library);
    CudaFolder folder = cuda_folder_of_door(door);
    folder.path = path;
    folder.is_library = is_library;
    return folder;
}

CudaFolders cuda_folders_named(const Command *command, const char *door)
{
    CudaFolders folders = {0};
    bool links = !command_has(command, OPTION_COMPILE) && !command_has(command, OPTION_PREPROCESS);
    EACH_ARGUMENT (argument, command) {
        /* nvcc's -I and -L take lists too. */
        const char *value = argument->flag.value;
        Strings items = command->driver == DRIVER_NVCC && value && strchr(value, ',')
                            ? split(value, ",")
                            : STRINGS(value);
        EACH (item, items) {
            CudaFolder folder =
                folder_of((Flag){argument->flag.option, .value = *item}, links, door);
            folder.argument = argument;
            if (folder.path)
                PUSH(folders, folder);
        }
    }
    return folders;
}
