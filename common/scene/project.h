/* A root whose scene is a Project: a .blend and the files that it needs, for Blender to render.
 *
 * Nothing in the root is trusted. Once it is open, each file's place is a relative path that stays within any
 * folder, and no two files have the same place. Errors that the root is to blame for are of kind ERROR_INPUT.
 */
#pragma once

#include "common/scene/format/reader.h"

enum {
    PROJECT_MAX_FILES = 1000000,
    /* Blender holds a path in 1,024 bytes, and the worker's folder comes before the place. */
    PROJECT_MAX_PLACE = 768,
};

typedef struct Project {
    const ProjectNode *node; /* a file's `content` has its hash and its size, which is 0 for an empty file */
    const char *name;        /* for messages */
    NodeReader reader;
} Project;

/* It asks `read_asset` only for lists that are too long for the root, and never for a file's content. The
 * root and those assets must outlive the project. NULL on failure. */
Project *project_open(Bytes root, AssetReader *read_asset, void *context, Error *error);
void project_close(Project *project);

/* The description that python/sheaf/blender/project/opening.py takes. Release it with json_decref.
 *
 *     {"blend": PLACE, "scene": NAME or null, "view_layer": NAME or null, "given": [OPTION, ...],
 *      "files": [PLACE, ...], "paths": [{"owner": PLACE, "stored": PATH, "place": PLACE or null}, ...]} */
struct json_t *project_describe(const Project *project);
