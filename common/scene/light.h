/* A lamp, in its own space or in the world. */
#pragma once

#include <stdint.h>

#include "common/scene/format/choices.h"
#include "common/scene/light_links.h"
#include "common/scene/transform.h"

typedef struct Light {
    LightKind kind;
    double position[3];
    double direction[3];             /* of unit length, the way that the light travels */
    double intensity[3];             /* lux or candela, times colour and the settings' light scale */
    double range;                    /* 0 for no limit */
    double inner_angle, outer_angle; /* a spot's, in radians from its axis */
    double angular_radius;           /* a directional light's, in radians; 0 for sharp shadows */

    /* The rest is for a lamp that has a shape, and is as the format has it. */
    Transform to_world;
    double radius, size[2], spread;
    uint32_t shader, hidden_from, max_bounces;
    bool spot, shadowless, only_sampled;
    LightLinks links;
} Light;

static inline bool light_has_shape(const Light *light) {
    return light->kind >= LIGHT_DISC;
}

static inline bool light_is_distant(const Light *light) {
    return light->kind == LIGHT_DIRECTIONAL || light->kind == LIGHT_DISTANT;
}

/* Carries a light from its object's space into the world. */
static inline Light light_transform(Light light, const Transform *to_world) {
    vector_to_doubles(transform_column(to_world, 3), light.position);
    vector_to_doubles(vector_unit(vector_scale(transform_column(to_world, 2), -1), (Vector){0, 0, -1}),
                      light.direction);
    light.to_world = *to_world;
    return light;
}
