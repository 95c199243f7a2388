/* What every file above this directory may use. */
#pragma once

#include "shim/base/child.h"
#include "shim/base/embed.h"
#include "shim/base/file.h"
#include "shim/base/journal.h"
#include "shim/base/path.h"
#include "shim/base/quote.h"
#include "shim/base/report.h"
#include "shim/base/secret.h"
#include "shim/base/self.h"
#include "shim/base/set.h"
#include "shim/base/spelling.h"
#include "shim/base/state.h"
#include "shim/base/terminal.h"
#include "shim/base/version.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>
