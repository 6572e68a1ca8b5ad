/* Fills a container from a .gltf or .glb and the files that it names. */
#pragma once

#include "client/import/gltf/container.h"
#include "client/import/scene_files.h"

/* As container_parse, for a container that has its `textures`. The bytes of the file and of those that it
 * names belong to `files`. */
bool container_open(Container *container, SceneFiles *files, const char *path, Error *error);
