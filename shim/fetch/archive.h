/* Unpacks archives into one directory, and lets nothing in them leave it. */
#pragma once

#include "shim/base/base.h"

/* Adds the content of the archive's top directory to `folder`. */
Problem *archive_unpack(const char *archive, const char *folder);
/* After the last archive, since links from several can combine. */
Problem *archive_check_links(const char *folder);
