/* The graphs that displace a scene's meshes, ready to run on the host.
 *
 * Each becomes a graph that emits its displacement, in a scene that has nothing else. So it is compiled, and
 * its images are laid out, as any other's are, and what only a displacement reads never reaches a device. */
#pragma once

#include "common/scene/pose.h"
#include "worker/render/displacement/corner_offset.h"
#include "worker/render/materials.h"

typedef struct Heights {
    Scene scene; /* in which only the materials that displace have MATERIAL_GRAPH */
    Materials materials;
    Section instances;
    HeightView view;
} Heights;

bool material_displaces(const Scene *scene, uint32_t material);

/* The graphs see the pose's instances. It must not be moved. Release it afterwards, even on failure. */
bool heights_build(Heights *heights, const Scene *scene, const Pose *pose, uint64_t largest_buffer,
                   Error *error);
void heights_release(Heights *heights);

/* Adds to the key all that a material's graph reads besides the mesh, on one of the pose's instances. */
void heights_add_to_key(const Heights *heights, uint32_t material, uint32_t instance, Hash *key);
