/* A further look at a .sheaf file, of whose snapshots the importer checks only the first. */
#pragma once

#include "common/scene/format/root.h"

/* What `reader` gives, with `file` for its context, lasts until this returns. */
typedef bool SnapshotVisitor(void *context, int32_t frame, Bytes root, AssetReader *reader, void *file,
                             Error *error);

/* Visits the snapshots in order, until one fails. The error then names its frame. An asset that one snapshot
 * after another asks for is read once. */
bool sheaf_file_visit(const char *path, SnapshotVisitor *visit, void *context, Error *error);
