/* Which single-sided faces stand in the way of light.
 *
 * The camera never sees the back of a single-sided face, and modellers rely on that: they wrap a model in an
 * inside-out copy for an outline, set it in a dome for a sky, or look into a room through its wall. Traced
 * as they stand, such faces shut the light out. Yet solids must still cast shadows, and the walls of a room
 * must keep out the sun. So two kinds of face are marked, and all others block light from both sides:
 *
 * - A cutaway faces inward from its mesh's convex hull, as a flat sheet or a room's outer wall does. A camera
 *   that is behind one sees through it, and it is then absent for whatever lies before it.
 * - A shell is an inside-out surface that blocks no light. An outline fits closely round a model, and only
 * the camera sees it. A dome seals a model in with no light, and shows in mirrors and through glass as well.
 *
 * Both are judged with no animation applied, so that they hold for every frame. */
#pragma once

#include "common/scene/scene.h"

/* These set each primitive's `cutaways` and `shell`, as if its material were single-sided. The caller frees
 * the cutaways. */
void mesh_mark_cutaways(const Scene *scene, Mesh *mesh);
void scene_mark_shells(Scene *scene);

/* Whether it wears a single-sided material, in any variant. */
static inline bool primitive_may_be_culled(const Scene *scene, const Primitive *primitive) {
    return primitive->variant_materials ||
           !(scene->materials[primitive->material].flags & MATERIAL_DOUBLE_SIDED);
}

static inline bool primitive_is_cutaway(const Primitive *primitive, uint32_t triangle) {
    return primitive->cutaways && primitive->cutaways[triangle / 8] >> triangle % 8 & 1;
}
