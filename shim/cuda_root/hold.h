/* Who is using the front door, and whether it has moved under a build. */
#pragma once

#include "shim/base/text.h"

/* Whether this call's build holds it. */
bool hold_is_ours(const char *door);
/* Holds it for as long as this call's build lives. */
void hold_take(const char *door);
/* A living build or compile other than this call's, in words; else NULL. */
const char *hold_of_another(const char *door);

/* Records a move by this call. Returns once any process that starts can be told to be younger. */
void hold_record_move(const char *door);
/* Whether something else has moved the door since this call's build began. */
bool hold_was_disturbed(const char *door);
