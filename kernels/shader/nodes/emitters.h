/* The textures of the world and of lamps. */
#pragma once

#include "kernels/shader/image_lookup.h"
#include "kernels/shader/nodes/surface.h"

NODE_FUNCTION(background) {
    add_emission(point, in->color * (in->strength * in->weight));
}

/* A map has +X in its middle. A ball is seen from -Y, so that is what its middle mirrors. */
INLINE float2 surroundings_place(float3 direction, uint32_t projection) {
    if (projection == SURROUNDINGS_MIRROR_BALL) {
        float3 normal = normalize_or(direction - FLOAT3(0.0f, 1.0f, 0.0f), FLOAT3(0.0f));
        return FLOAT2(normal.x, normal.z) * 0.5f + 0.5f;
    }
    float level = fast_sqrt(square(direction.x) + square(direction.y));
    return FLOAT2(0.5f - fast_atan2(direction.y, direction.x) * (0.5f / PI),
                  0.5f + fast_atan2(direction.z, level) * (1.0f / PI));
}

/* Its filters are numbered as an Image Texture's are. */
NODE_FUNCTION(environment_texture) {
    float2 uv = surroundings_place(normalize_or(in->vector, FLOAT3(0.0f)), in->projection);
    out->color = image_lookup(kg, in->image, uv, in->interpolation, EXTENSION_REPEAT, false).xyz;
}

/* ---- The sky ---- */

/* `t` goes from 0 at the first of `count` colours to 1 at the last. */
INLINE float3 colour_along(GLOBAL const float *colours, uint32_t count, float t) {
    float place = saturate(t) * (float)(count - 1);
    uint32_t first = (uint32_t)place, second = min(first + 1, count - 1);
    return lerp3(VECTOR(colours + 3 * first), VECTOR(colours + 3 * second), place - (float)first);
}

/* How much dimmer the sun's rim is than its centre: the coefficient of the linear law of limb darkening. */
#define SUN_LIMB_DARKENING 0.6f

NODE_FUNCTION(sky_texture) {
    float3 direction = normalize_or(in->vector, FLOAT3(0.0f, 0.0f, 1.0f));
    float2 bearing = FLOAT2(cos(in->sun_azimuth), sin(in->sun_azimuth));
    float2 level = FLOAT2(direction.x * bearing.x + direction.y * bearing.y,
                          fabs(direction.y * bearing.x - direction.x * bearing.y));
    float elevation = fast_atan2(direction.z, fast_sqrt(square(level.x) + square(level.y)));
    float t = fast_sqrt(fabs(elevation) * (2.0f / PI)), across = fast_atan2(level.y, level.x) * (1.0f / PI);
    uint32_t side = (uint32_t)fast_sqrt((float)in->sky.rows + 0.5f);
    float row = saturate(0.5f + (elevation < 0.0f ? -0.5f : 0.5f) * t) * (float)(side - 1);
    uint32_t lower = (uint32_t)row, upper = min(lower + 1, side - 1);
    out->color = lerp3(colour_along(in->sky.numbers + 3 * side * lower, side, across),
                       colour_along(in->sky.numbers + 3 * side * upper, side, across), row - (float)lower);

    float3 sun = FLOAT3(bearing * cos(in->sun_elevation), sin(in->sun_elevation)),
           aside = cross3(sun, direction);
    float angle = fast_atan2(fast_sqrt(dot3(aside, aside)), dot3(sun, direction));
    if (angle >= in->sun_radius)
        return;
    float limb = 1.0f - SUN_LIMB_DARKENING * (1.0f - sine_from_cosine(angle / in->sun_radius));
    float height = 0.5f + 0.5f * (elevation - in->sun_elevation) / in->sun_radius;
    out->color += colour_along(in->disc.numbers, in->disc.rows, height) * limb;
}

/* ---- Photometric profiles ---- */

/* The last of some rising angles but one that is not above `angle`, and how far on that lies to the next. */
INLINE uint32_t angle_interval(ShaderTable angles, float angle, float *fraction) {
    uint32_t low = 0, high = angles.rows - 1;
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        if (angles.numbers[middle] <= angle)
            low = middle;
        else
            high = middle;
    }
    *fraction = (angle - angles.numbers[low]) / maxf(angles.numbers[high] - angles.numbers[low], 1e-30f);
    return low;
}

/* Between `b` and `c` (Catmull and Rom 1974). */
INLINE float catmull_rom(float a, float b, float c, float d, float t) {
    return b + 0.5f * t * (c - a + t * (2.0f * a - 5.0f * b + 4.0f * c - d + t * (3.0f * (b - c) + d - a)));
}

INLINE bool angles_hold(ShaderTable angles, float angle) {
    return angles.rows > 1 && angle >= angles.numbers[0] && angle < angles.numbers[angles.rows - 1];
}

/* Past a pole the profile goes on as its own mirror image. Past any other end it stays level. */
OUTLINE float candelas_down_row(const Inputs_ies_texture *in, uint32_t row, uint32_t first, float fraction) {
    const float slack = 1e-4f; /* for angles that have been rounded */
    uint32_t count = in->vertical.rows;
    GLOBAL const float *values = in->candelas.numbers + row * count, *angles = in->vertical.numbers;
    float before = first > 0 ? values[first - 1] : values[angles[0] < slack];
    float after = first + 2 < count ? values[first + 2] : values[first + (angles[count - 1] < PI - slack)];
    return catmull_rom(before, values[first], values[first + 1], after, fraction);
}

NODE_FUNCTION(ies_texture) {
    float3 way = normalize_or(in->vector, normal_to_object(point, point->incoming));
    float around = PI + fast_atan2(way.x, way.y),
          down = fast_atan2(fast_sqrt(square(way.x) + square(way.y)), -way.z);
    uint32_t rows = in->horizontal.rows;
    if (!angles_hold(in->horizontal, around) || !angles_hold(in->vertical, down) ||
        in->candelas.rows / rows < in->vertical.rows)
        return;
    float across, along;
    uint32_t row = angle_interval(in->horizontal, around, &across),
             first = angle_interval(in->vertical, down, &along);
    /* The last row of a whole turn repeats the first. */
    bool wraps = in->horizontal.numbers[rows - 1] - in->horizontal.numbers[0] > 2.0f * PI - 1e-4f;
    uint32_t before = row > 0 ? row - 1
                      : wraps ? rows - 2
                              : row,
             after = row + 2 < rows ? row + 2
                     : wraps        ? 1
                                    : row + 1;
    float value = catmull_rom(
        candelas_down_row(in, before, first, along), candelas_down_row(in, row, first, along),
        candelas_down_row(in, row + 1, first, along), candelas_down_row(in, after, first, along), across);
    out->fac = in->strength * maxf(value, 0.0f);
}
