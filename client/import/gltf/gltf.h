/* The glTF importer. Errors do not name the scene, and are of kind ERROR_INPUT unless a reader's is passed
 * on. */
#pragma once

#include "client/import/bundle.h"
#include "common/scene/format/root.h"

/* Reads a .gltf or .glb and what it names. `name` stands for it in workers' messages. `files` must outlive
 * the bundle. Any thread may call this. NULL on failure. */
Bundle *gltf_import(SceneFiles *files, const char *path, const char *name, Error *error);

/* Whether the file names an extension whose data goes to a decoder, such as Draco. Those are the likeliest to
 * crash on a damaged file. It is false for a file that cannot be read. */
bool gltf_needs_decoders(const char *path);

/* Imports a scene as release 1 stored it, given the asset that its jobs name. The bundle has one snapshot,
 * and all its assets have their bytes. Some lie in what `reader` gave, which must therefore outlive it. NULL
 * on failure. */
Bundle *gltf_import_release_1(Bytes manifest, AssetReader *reader, void *context, Error *error);
