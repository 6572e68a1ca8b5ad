/* Where a Blender's own files lie. It may be a folder from blender.org, a distribution's package, or a Python
 * environment that has bpy. Only their known parts count, since the folder around a program may as well be a
 * home, or hold a key. */
#pragma once

#include "common/base/memory.h"

typedef ARRAY(char *) Paths;

typedef struct Installation {
    char *program;    /* an absolute path, as it was named */
    char *executable; /* the same with no link in it */
    char *entry;      /* what a sandbox starts: `executable`, or a virtual environment's link to it */
    Paths parts;      /* absolute, and all exist */
} Installation;

/* `program` is a path, or a name on the PATH. Fails with ERROR_INPUT. Clear it whatever comes of it. */
bool installation_find(const char *program, Installation *installation, Error *error);
void installation_clear(Installation *installation);

/* Whether the program only starts another, as a script or a snap's link does. */
bool installation_is_wrapper(const Installation *installation);

/* Adds what exists of `folder`/`pattern`. Only the pattern is taken as glob(3) takes it. */
void paths_add_matches(Paths *paths, const char *folder, const char *pattern);
void paths_clear(Paths *paths);
