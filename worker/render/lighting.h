/* A pose's suns, point lights and emitting triangles in the kernels' form. */
#pragma once

#include "worker/render/geometry.h"

typedef struct Lighting {
    Section section;
    Lights lights; /* but for its shares */
} Lighting;

/* Poses of any scenes that have the same lights share one. Give it back with memo_release. */
const Lighting *lighting_get(const Geometry *geometry, const Pose *pose, Error *error);
