/* Reading .sheaf files, of whose snapshots the importer checks only the first. */
#pragma once

#include "client/import/importer.h"
#include "common/scene/format/root.h"

/* As an Importer, for a file that Sheaf has had written and is about to delete. The bundle maps it. */
bool sheaf_file_import_temporary(Source *source, const char *path, Error *error);

/* What `reader` gives, with `file` for its context, lasts until this returns. */
typedef bool SnapshotVisitor(void *context, int32_t frame, Bytes root, AssetReader *reader, void *file,
                             Error *error);

/* Visits the snapshots in order, until one fails. The error then names its frame. An asset that one snapshot
 * after another asks for is read once. */
bool sheaf_file_visit(const InputFile *input, SnapshotVisitor *visit, void *context, Error *error);

/* The bytes last until this returns. */
typedef bool AssetTaker(void *context, const Hash *hash, Bytes bytes, Error *error);

/* A part is a .sheaf file of one snapshot, without the assets that earlier parts have held. This hands on
 * those that it does hold, unchecked, and gives the snapshot's root. */
bool sheaf_file_read_part(const char *path, AssetTaker *take, void *context, Hash *root, Error *error);
