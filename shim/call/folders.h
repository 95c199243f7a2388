/* One toolkit for each build: holds the CUDA directories that a command names against its compiler.
 */
#pragma once

#include "shim/call/call.h"

/* Points another toolkit's directories at the build's own, or refuses where g++ would not follow.
 */
Problem *agree_with_folders(Call *call);
