/* A punctual light, in its own space or in the world. */
#pragma once

#include "common/scene/format/choices.h"
#include "common/scene/transform.h"

typedef struct Light {
    LightKind kind;
    double position[3];
    double direction[3];             /* of unit length, the way that the light travels */
    double intensity[3];             /* lux or candela, times colour and the settings' light scale */
    double range;                    /* 0 for no limit */
    double inner_angle, outer_angle; /* a spot's, in radians from its axis */
    double angular_radius;           /* a directional light's, in radians; 0 for sharp shadows */
} Light;

/* Carries a light from its object's space into the world. */
static inline Light light_transform(Light light, const Transform *to_world) {
    vector_to_doubles(transform_column(to_world, 3), light.position);
    vector_to_doubles(vector_unit(vector_scale(transform_column(to_world, 2), -1), (Vector){0, 0, -1}),
                      light.direction);
    return light;
}
