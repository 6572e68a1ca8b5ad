/* Points and lines have no surface, so they are drawn as small spheres and thin tubes. */
#pragma once

#include "client/import/gltf/container.h"

typedef enum PrimitiveMode {
    MODE_POINTS,
    MODE_LINES,
    MODE_LINE_LOOP,
    MODE_LINE_STRIP,
    MODE_TRIANGLES,
    MODE_STRIP,
    MODE_FAN,
} PrimitiveMode;

/* Turns a part that has its vertices, and no normals or UVs, into curves, in the container's scratch.
 * `corners` are the primitive's indices, and have no data where the vertices are used in order. False on
 * failure, and where there is nothing to draw. */
bool make_strands(Container *container, const json_t *primitive, PrimitiveMode mode, NodeArray corners,
                  PartNode *part);
