/* The grammars of pip, uv and setup.py lines, and what each installer needs. */
#pragma once

#include "shim/context/contexts.h"

/* line.c. Which installer a command is, and what it says about PyTorch. */
typedef enum {
    NO_INSTALLER,
    UNKNOWN_INSTALLER,
    UV_OTHER, /* uv run, lock and build: they may build, but are no install lines */
    SETUP_PY,
    PIP,
    UV_PIP,
    UV_PROJECT
} Installer;

typedef struct {
    Installer installer;
    Strings words;
    size_t verb;           /* the index of `install`, `sync` or the like */
    const char *directory; /* that it works in */
    Strings torch;         /* its requirements for PyTorch and the packages released with it */
    Strings file_options;  /* the lines of its requirements files that say where to look */
    Strings others;        /* its other requirements, but not those in files */
    bool is_of_script;     /* a step of a script under `run`, and not the line that was typed */
    bool is_quiet;         /* by the setting `verbose` */
} InstallLine;

InstallLine install_line_read(Strings command);
bool install_line_is(const InstallLine *line, const char *verbs);
bool install_line_has(const InstallLine *line, const char *flags);
/* Those of its words that are these flags, or these options with their values. */
Strings install_line_options(const InstallLine *line, const char *flags, const char *options);
/* The package that a requirement names, in the form that lock files use; else "". */
const char *requirement_name(const char *requirement);
#define WITH_TORCH "torch torchvision torchaudio"

/* python_files.c. The import hook's files, which this program carries. */
/* Writes the package nvcc_shim into that directory, but for its link to the programs. */
bool python_package_place(const char *site);
/* This install's own copy of the package, made if need be; NULL when it cannot be written. */
const char *python_package(void);

/* scratch.c. A private directory for what is made for one line. */
const char *scratch_path(const char *name);

/* progress.c. How far the compiles of this line are, which installers hide. It only reads. */
void progress_begin(void);
/* NULL while nothing is being compiled. */
const char *progress_text(void);
/* NULL when nothing was. */
const char *progress_summary(void);

/* prepare.c. What `run` does around a command, so that installers in it build for this PyTorch. */
InstallLine install_begin(Strings command);
/* Comes before the toolkit is selected, since it may install the PyTorch that selects it. */
void install_prepare(const InstallLine *line);
/* So it may where its PyTorch is still to come, or where a script's step may build nothing. */
bool install_may_lack_toolkit(const InstallLine *line);
/* Runs it, and after an installer's failure says what the cause was and how to fix it. */
Outcome install_run(const InstallLine *line, Strings words);

/* uv.c. uv runs no code of ours in its own process, so it is told through variables and files. */
/* Lets its builds borrow the environment's PyTorch, which is installed first if the line names it.
 */
void uv_prepare(const InstallLine *line);
/* The line's program, and those of its options that hold for any step that is made for it. */
Strings uv_step(const InstallLine *line, Strings verb);
/* Describes the environment to builds; returns a requirement that stands for its PyTorch, or NULL.
 */
const char *uv_lend(const InstallLine *line);
/* Runs such a step, with its output on stderr. A signal ends this process. */
void uv_run_shown(Strings words);

/* uv_project.c. `uv sync` and `uv add`, which go by pyproject.toml and uv.lock. */
void uv_project_prepare(const InstallLine *line);
/* Leaves no trace of the stand-in, for which a later plain `uv run` would build again. */
void uv_project_finish(const InstallLine *line);

/* uv_cache.c. uv files a built wheel under its source alone, so each decision gets its own. */
/* Sets UV_CACHE_DIR, and returns the words without any other cache directory. */
Strings uv_cache_enter(const InstallLine *line, Strings words, const char *decision);
void uv_cache_leave(void);
/*
 * A variable for a line that reinstalls one release from an index. uv would then fetch its source
 * again, and from an index that sends no ETag build it again. With this, a cached wheel is taken.
 */
const char *uv_cache_reuse(const char *name, const char *version, const char *tag);
