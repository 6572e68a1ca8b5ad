/* A whole glTF container, wherever its bytes came from, as a checked bundle. */
#pragma once

#include "client/import/bundle.h"
#include "client/import/gltf/container.h"

/* It clears the container. NULL on failure. */
Bundle *import_container(Container *container, const char *name);
