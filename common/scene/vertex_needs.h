/* What the materials that a part may wear read from its vertices, besides positions, normals and colours. An
 * importer can leave out the rest, and the loader makes the tangents that are lacking. */
#pragma once

#include "common/scene/format/nodes.h"

typedef struct VertexNeeds {
    bool uv_sets[UV_SET_COUNT];
    uint32_t tangent_set; /* the UV set that tangents follow, or NO_INDEX where none are needed */
} VertexNeeds;

/* `materials` are the scene's, whose textures must have valid UV sets. `material` may be NO_INDEX. */
VertexNeeds vertex_needs_of(const MaterialNode *materials, uint32_t material,
                            const uint32_t *variant_materials, size_t variant_count);
