/* The ways that toolkits are laid out on disk. */
#pragma once

#include "shim/toolkit/facts.h"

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
