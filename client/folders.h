/* Sheaf's own folders: where they are by default, after the XDG base directory specification, and how a
 * process has one to itself. Free the paths. */
#pragma once

#include "common/base/error.h"

char *cache_folder(void);

/* `name` within Sheaf's folder for state. */
char *state_path(const char *name);

#define COORDINATOR_FOLDER "farm"

/* With all that is in it. It follows no link. */
void folder_remove(const char *path);

/* A private folder that no other process uses meanwhile. Being killed gives it up, and leaves what is in it.
 */
typedef struct ClaimedFolder {
    char *path;
    int lock;
    bool is_new;
} ClaimedFolder;

/* The first of STEM-0, STEM-1 and so on that is not in use. It is made if need be, as are its parents. */
bool folder_claim(const char *stem, ClaimedFolder *folder, Error *error);

/* One that exists. It fails with errno set, which is EWOULDBLOCK if the folder is in use. */
bool folder_try_claim(const char *path, ClaimedFolder *folder);

/* Removes the folder, unless it is to be kept and holds something. */
void folder_release(ClaimedFolder *folder, bool keep);
