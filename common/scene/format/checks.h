/* What table.h says of the values in nodes, for the reader. Errors are of kind ERROR_INPUT. */
#pragma once

#include "common/scene/format/nodes.h"

/* Every node of the scene, but for the elements of its arrays. The error names the place. */
bool check_nodes(const SceneNode *scene, Error *error);

/* The elements of one of the scene's arrays. */
bool check_elements(const SceneNode *scene, const NodeField *field, const void *elements, size_t count,
                    Error *error);
