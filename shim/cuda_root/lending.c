#include "shim/cuda_root/cuda_root.h"

/*
 * A library is borrowed whole or not at all: when the toolkit has the first name of a row, it gets
 * none of the others. The runtime and CCCL belong to the compiler, and are never borrowed.
 */
static const char *const libraries[] = {
    "cublas_v2.h cublas* nvblas.h",
    "cusparse.h cusparse_*",
    "cusparseLt.h",
    "cusolverDn.h cusolver*",
    "cufft.h cufft* cudalibxt.h",
    "curand.h curand*",
    "cudnn.h cudnn*",
    "nccl.h nccl*",
    "nvrtc.h",
    "nvJitLink.h",
    "nvtx3",
    "nvToolsExt.h nvToolsExt*",
    "cufile.h",
    "cupti.h cupti* cuda_stdint.h generated_* nvperf*",
    "nvshmem.h nvshmem* bootstrap_device_host device device_host* host non_abi",
    "libcublas.so* libcublas* libnvblas*",
    "libcusparse.so*",
    "libcusparseLt.so*",
    "libcusolver.so* libcusolver*",
    "libcufft.so* libcufft*",
    "libcurand.so*",
    "libcudnn.so* libcudnn*",
    "libnccl.so*",
    "libnvrtc.so* libnvrtc*",
    "libnvJitLink.so*",
    "libnvToolsExt.so*",
    "libnvtx3interop.so*",
    "libcufile.so* libcufile*",
    "libcupti.so* libnvperf*",
    "libnvshmem_host.so* libnvshmem*",
};

static bool has_library(Strings own, const char *row)
{
    const char *first = before_any(row, " ");
    return FIND(path, own, matches_any(path_name(*path), first) && path_exists(*path));
}

/* Wheels for CUDA 13 and later share a directory named for their major; the older have one each. */
static Strings wheel_folders(const char *site, int major, const char *folder)
{
    Strings folders = {0}, found = path_expand(site, CONCAT("nvidia/*/", folder));
    strings_extend(&found, path_expand(site, CONCAT("cusparselt/", folder)));
    EACH (path, found) {
        const char *wheel = path_name(path_parent(*path));
        if (matches_any(wheel, "cu[0-9]*")
                ? same(wheel, format("cu%d", major))
                : major < 13 || matches_any(wheel, "cudnn nccl cusparselt nvshmem"))
            PUSH(folders, *path);
    }
    return folders;
}

Strings lent_entries(const char *site, const Toolkit *toolkit, const char *folder, Strings own)
{
    Strings lacking = {0}, paths = {0};
    EACH (row, ROWS(libraries))
        if (!has_library(own, *row))
            PUSH(lacking, *row);
    const char *patterns = join(lacking, " ");
    EACH (wheel, wheel_folders(site, toolkit->version.major, folder))
        EACH (name, folder_names(*wheel))
            if (matches_any(*name, patterns))
                PUSH(paths, path_join(*wheel, *name));
    return paths;
}
