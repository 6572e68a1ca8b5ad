/* A ZIP file, unpacked into a temporary folder.
 *
 * Nothing is written outside that folder: a name that would lead out of it refuses the archive, and links are
 * not made. A ZIP within it becomes a folder of that name. Errors name the member, and not the archive. */
#pragma once

#include "common/base/memory.h"

typedef struct Archive {
    char *folder;          /* absolute, and through no link */
    ARRAY(char *) members; /* its files, by their paths within that */
} Archive;

/* Start from {0}, and call archive_remove whether or not this succeeds. */
bool archive_unpack(Archive *archive, const char *path, Error *error);
void archive_remove(Archive *archive);

/* Turns each path within the folder that `text` holds into the member's name, in place. */
void archive_name_members(const Archive *archive, char *text);

/* By its extension. SketchUp's .kmz and Collada's .zae are ZIP files too. */
bool is_archive(const char *path);
