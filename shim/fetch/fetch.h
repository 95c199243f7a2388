/* Brings a toolkit or a gcc into the store. Each needs the store's lock, and leaves no draft. */
#pragma once

#include "shim/fetch/source.h"

/* `*is_new` tells whether the store lacked it. */
Problem *fetch_toolkit(Order order, Toolkit **toolkit, bool *is_new);
/* That gcc, or the nearest lower one that there is. */
Problem *fetch_gcc(Order order, int major);
