/* Views, the front door, and who is using it. */
#pragma once

#include "shim/arguments/arguments.h"
#include "shim/build/builds.h"
#include "shim/toolkit/toolkits.h"

/*
 * door.c. The front door: the install directory that stands first on PATH. Build systems take it
 * for the CUDA root, so its include and lib64 lead through one link, `view`, to the view of one
 * toolkit.
 */
bool is_door(const char *root);
/* The door that this program was installed in, or NULL. */
const char *own_door(void);
/* The view that it shows, or NULL. */
const char *door_view(const char *door);
/* Whether the path, however it is spelled, is or lies in the door's include or lib64. */
bool door_is_named(const char *door, const char *path);

/* Moves it, unless a build is using it. A setup.py that asks then holds it. `site` may be NULL. */
Problem *door_show(const char *door, const Toolkit *toolkit, const char *site);
/* A build's first use of it, which takes a hold. Refuses when it shows another release. */
Problem *door_enter(const char *door, const Toolkit *toolkit, const char *site);
/* That refusal alone, which changes nothing. */
Problem *door_check(const char *door, const Toolkit *toolkit);

/* door_users.c. Which builds are using the front door, and whether it has moved under one. */
/* Whether this call's build holds it. */
bool door_is_held(const char *door);
/* Holds it for as long as this call's build lives. */
void door_hold(const char *door);
/* Whether this call's make gives it to g++ as the CUDA root, though the call does not name it. */
bool door_is_makes_root(const char *door);
/* A living build or compile other than this call's, in words; else NULL. */
const char *door_other_user(const char *door);

/* Has the outputs rebuilt that were made through it with another release, and notes the time. */
void door_has_moved(const char *door, const char *release);
/* Whether something else has moved the door since this call's build began. */
bool door_moved_under_build(const char *door);

/* folders.c. The CUDA directories that a command names. Each is evidence of a toolkit. */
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

/*
 * lending.c. The libraries in PyTorch's own wheels, which a view borrows where its toolkit lacks
 * them.
 */
/* The paths in the wheels' `folder`, "include" or "lib", whose library is not among `own`. */
Strings lent_entries(const char *site, const Toolkit *toolkit, const char *folder, Strings own);

/* programs.c. The shim's own files in a view: nvcc, the C++ drivers and the cures' headers. */
/* The directory of the installed programs, of which this one may be a copy; NULL if damaged. */
const char *programs_home(void);
bool programs_are_current(const char *view);
/* Puts them there, and keeps them as new as the installed ones. */
Problem *programs_place(const char *view);
/* The same for a view that holds this install's programs already, or those of none. */
void programs_refresh(const char *view);

/* What a C++ driver stands in front of. */
typedef struct {
    const char *compiler; /* NULL when the program is no driver */
    const char *launcher; /* the user's own, or NULL */
} RealCompiler;

/* Makes a driver with a compiler's `name`, since build systems judge by that. */
Problem *cxx_driver_place(const char *view, RealCompiler real, const char *name,
                          const char **driver);
RealCompiler cxx_driver_real_compiler(const char *program);

/* view.c. A view: a directory in NVIDIA's layout for one toolkit, whose bin/nvcc is the shim. */
/*
 * Makes it if need be. It borrows what the toolkit lacks from the wheels in `site`, which may be
 * NULL. A toolkit whose files change gets a new view; old ones stay usable. Each install of the
 * shim has views of its own.
 */
Problem *view_prepare(const Toolkit *toolkit, const char *site, const char **view);
/* The real nvcc behind `root`; NULL when that is not a view. */
const char *view_nvcc(const char *root);
/* The release that it was made for, which its toolkit may no longer be. */
Version view_release(const char *view);
/* The site-packages that it borrows from, or NULL. */
const char *view_lender(const char *view);
/* The first header or library that a PyTorch extension needs and the view lacks, or NULL. */
const char *view_missing_part(const char *view);
/* Makes its runtime's headers new, so that what depends on them is rebuilt. */
void view_touch(const char *view);
/* Removes the views of every nvcc under `folder`. */
void views_remove_under(const char *folder);
