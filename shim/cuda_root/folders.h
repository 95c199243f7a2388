/* The CUDA directories that a command names. Each is evidence of a toolkit. */
#pragma once

#include "shim/arguments/command.h"

typedef struct {
    Argument *argument; /* NULL for a directory from elsewhere */
    const char *path;
    Version version; /* none for the door while it shows nothing; a library may tell only a major */
    const char *root;  /* the toolkit's own directory; NULL where CUDA lies among other software */
    const char *place; /* the same in a view, such as "include/cccl" or "lib64" */
    bool is_door, is_library;
} CudaFolder;

typedef VECTOR(CudaFolder) CudaFolders;

/* Of -I and -isystem, and for a link of -L and a libcudart named in full. `door` may be NULL. */
CudaFolders cuda_folders_named(const Command *command, const char *door);
/* `path` is NULL when it is none. */
CudaFolder cuda_folder_at(const char *path, bool is_library);
CudaFolder cuda_folder_of_door(const char *door);
