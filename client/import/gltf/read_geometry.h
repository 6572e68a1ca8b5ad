/* One primitive's triangles, points or lines and its vertices, from accessors or from Draco. */
#pragma once

#include "client/import/gltf/reader.h"
#include "common/scene/vertex_needs.h"

/* Fills in the part's arrays, targets and influences, which last until the scratch is freed, and raises
 * `joints_needed` as GltfMesh has it. False on failure, and where the primitive has nothing to draw. */
bool read_geometry(Reader *reader, const json_t *primitive, const VertexNeeds *needs, PartNode *part,
                   uint32_t *joints_needed);

/* What the primitive's accessors announce, without reading them. */
uint64_t announced_triangles(Document *document, const json_t *primitive);
