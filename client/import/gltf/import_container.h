/* A whole glTF container, wherever its bytes came from, as a checked bundle. */
#pragma once

#include "client/import/bundle.h"
#include "client/import/gltf/container.h"

/* It clears the container. NULL on failure. */
/* `scene` is the name or number of one of the file's, or NULL for its default. */
Bundle *import_container(Container *container, const char *name, const char *scene);
