/* True displacement: a scene as it is once its graphs have moved its meshes' vertices.
 *
 * That happens on the host, before any tree is built, so it depends on no device. As in Cycles, a mesh is
 * displaced once, as it stands on the first object that shows it. */
#pragma once

#include "worker/render/displacement/moved_mesh.h"

typedef struct DisplacedScene {
    Scene scene;             /* all but its meshes belong to the original */
    const MovedMesh **moved; /* for each mesh, or NULL where nothing is displaced. Any may be NULL */
} DisplacedScene;

/* `scene` must outlive it. */
DisplacedScene *displaced_scene_new(const Scene *scene, uint64_t largest_buffer, Error *error);
void displaced_scene_free(DisplacedScene *displaced);
