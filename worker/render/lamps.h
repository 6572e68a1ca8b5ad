/* Lamps that have a shape, in the kernels' form. */
#pragma once

#include "common/scene/light.h"
#include "kernels/light/lamp_data.h"
#include "worker/render/light_tree.h"
#include "worker/render/shader/shaders.h"

/* Returns false for one that gives no light. `origin` is that of all that the kernels see. */
bool lamp_from_light(const Light *light, const Shaders *shaders, Vector origin, Lamp *lamp);

/* Gives a distant lamp its direction and its size. */
void lamp_make_distant(Lamp *lamp, Vector toward, double angular_radius);

/* The rest are for a lamp that is not distant. */

/* Its box and its axis. */
LightLeaf lamp_leaf(const Lamp *lamp);

/* The point light that is most like it, by which the ground measures its shadows. A flat lamp casts none
 * there. */
Emitter lamp_as_point(const Lamp *lamp);

/* Whether any ray can see it. */
bool lamp_is_findable(const Lamp *lamp);
