/* The material libraries of one OBJ file, which become its model's surfaces. */
#pragma once

#include "client/import/importer.h"
#include "client/import/mesh/model.h"

typedef struct Libraries Libraries;

/* `path` is the OBJ file's. The source must have its bundle, for warnings. */
Libraries *libraries_new(Model *model, Source *source, const char *path);
void libraries_free(Libraries *libraries);

/* Reads those that the rest of an `mtllib` line names. One that is missing is only a warning. */
bool libraries_add(Libraries *libraries, Text names, Error *error);

/* The surface for the rest of a `usemtl` line, once all libraries have been added. The first that defines a
 * name counts. Where none does, that is a warning, and the surface is the plain one. */
bool libraries_find(Libraries *libraries, Text name, uint32_t *surface, Error *error);
