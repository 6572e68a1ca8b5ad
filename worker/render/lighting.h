/* A pose's suns, lamps and emitting triangles in the kernels' form. */
#pragma once

#include "worker/render/geometry.h"

typedef struct Lighting {
    Section section;
    Lights lights; /* but for its shares */
} Lighting;

/* Poses of any scenes that have the same lights share one. Give it back with memo_release. `sky` is the
 * frame's, since its graph may have suns. */
const Lighting *lighting_get(const Geometry *geometry, const Pose *pose, const Sky *sky, Error *error);

/* Whether any has a shape. */
static inline bool lights_have_lamps(const Lights *lights) {
    return lights->distant_lamp_count || lights->first_lamp < lights->emitter_count;
}
