/* The parts of a toolkit, what each source calls them, and which of them a purpose needs. */
#pragma once

#include "shim/toolkit/toolkit.h"

typedef enum { SOURCE_CONDA, SOURCE_PYPI, SOURCE_NVIDIA, SOURCE_COUNT } SourceId;

typedef enum {
    PART_CORE,    /* nothing compiles without it */
    PART_SMALL,   /* many extensions need it, and PyTorch's wheels lack it */
    PART_LIBRARY, /* PyTorch's wheels may have it */
    PART_EXTRA    /* only a whole toolkit has it */
} PartKind;

typedef struct {
    const char *title;
    PartKind kind;
    bool required;
    const char *file; /* shows that it is there, from the headers' directory or the root; or NULL */
    /* conda's packages, the extras of PyPI's cuda-toolkit, and the components of a manifest */
    const char *names[SOURCE_COUNT];
    Version since;
} Part;

/* A set, with one bit for each row of the table. */
typedef unsigned Parts;
typedef VECTOR(Part) PartList;

PartList parts_listed(Parts parts);
Parts parts_up_to(PartKind kind);
/* What a build lacks beside the wheels in this site-packages directory. */
Parts parts_for_build(const char *site_packages);

/* Whether they hold the libraries that any PyTorch links, which so come from no wheels. */
bool parts_have_libraries(Parts parts);
/* The names that a source has for the part in this release. */
Strings part_names(const Part *part, SourceId source, Version version);

Strings parts_titles(Parts parts);
Parts parts_titled(Strings titles);
/* Those of `parts` that should be in the toolkit and are not. */
Parts parts_absent(Parts parts, const Toolkit *toolkit);
