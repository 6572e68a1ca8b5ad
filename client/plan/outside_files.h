/* The files that a scene takes from outside its folders, in a list that is short enough to read. */
#pragma once

#include "client/import/scene_files.h"

typedef struct OutsidePlace {
    char *path; /* of a file, or of a folder and ending in a slash */
    FileKind kind;
    size_t count; /* of files: more than 1 for a folder */
} OutsidePlace;

typedef ARRAY(OutsidePlace) OutsidePlaces;

/* A sequence or a cache may be thousands of files, so more than a few of one kind in one folder are one
 * place.
 */
OutsidePlaces outside_places_of(const SceneFiles *files);
void outside_places_free(OutsidePlaces *places);
