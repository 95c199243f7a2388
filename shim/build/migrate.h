/* Format 2 stored a link with the release of each directory of objects, but no list of files. */
#pragma once

void migrate_links(void);
