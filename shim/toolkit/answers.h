/* Reads what a toolkit says of itself, in its output and in its headers. */
#pragma once

#include "shim/toolkit/facts.h"

/* From `nvcc --version`. */
Version answer_version(const char *output);
/* From cuda_runtime_api.h. */
Version answer_header_version(const char *header);
/* From `nvcc --help` and `--list-gpu-code`, or for an old release from the table; sorted. */
Archs answer_targets(Version version, const char *help, const char *listed);
/* From crt/host_config.h, which may be NULL. Sets `newest_gcc` and `newest_clang`. */
void answer_host_limits(Toolkit *toolkit, const char *header);
