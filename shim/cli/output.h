/* What the commands print: colour for a terminal, and JSON for scripts. */
#pragma once

#include "shim/pytorch/torch.h"
#include "shim/toolkit/toolkit.h"

#include <jansson.h>

typedef enum { RED = 31, GREEN, YELLOW } Colour;

/* Plain unless stdout is a terminal and NO_COLOR is unset. */
const char *coloured(Colour colour, const char *text);

/* NULL becomes null, secrets are masked, and bytes that are not UTF-8 become U+FFFD. */
json_t *json_text(const char *text);
json_t *json_texts(Strings texts);
json_t *json_version(Version version);
json_t *json_problem(const Problem *problem);
json_t *json_toolkit(const Toolkit *toolkit);
json_t *json_torch(const Torch *torch);
/* Prints it and lets go of it. */
void json_print(json_t *value);
