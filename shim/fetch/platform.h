/* What the sources call this machine. */
#pragma once

#include "shim/base/base.h"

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
