/* All that the importers of OBJ, PLY and STL share: reading the file, and making a scene of its model. */
#pragma once

#include "client/import/importer.h"
#include "client/import/mesh/model.h"

/* Fills in a new model from the bytes of the file at `path`, which are not empty. The source has its bundle,
 * for warnings. It fails unless the model has a face, or is meant as a cloud of points. */
typedef bool ModelReader(Model *model, Bytes file, const char *path, Source *source, Error *error);

/* As an Importer for isolation.h, and so it leaves the bundle unchecked. */
bool model_import(ModelReader *reader, Source *source, const char *path, const SourceOptions *options,
                  Error *error);
