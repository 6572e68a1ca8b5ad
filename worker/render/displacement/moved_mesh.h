/* A mesh's vertices, once its materials' graphs have moved them. docs/shaders.md has the rules. */
#pragma once

#include "worker/render/displacement/heights.h"

/* Each has an element for each vertex of a primitive. */
typedef struct MovedPart {
    float (*positions)[3], (*offsets)[3];
    float (*normals)[3]; /* NULL where it keeps its own */
} MovedPart;

typedef struct MovedMesh {
    MovedPart *parts; /* all 0 for one that has no triangles */
    uint32_t part_count;
    Box bounds;
    Hash hash; /* as a Mesh has it */
} MovedMesh;

/* As it is on one of the instances of `heights`. `scene` is the one that those were built from. Scenes that
 * agree on all that it depends on share one: give it back with memo_release. */
const MovedMesh *moved_mesh_get(const Scene *scene, const Mesh *mesh, const Heights *heights,
                                uint32_t instance, Error *error);
