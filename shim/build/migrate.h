/* Format 2 stored a link for each directory of objects, with its release but with no list of files.
 */
#pragma once

void migrate_links(void);
