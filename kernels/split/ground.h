/* The unseen floor. The camera sees through it, and sees only the shadows on it. To every other ray from
 * above it is a matte plane, so that a model is lit as if it stood there. */
#pragma once

#include "kernels/light/lights.h"
#include "kernels/split/path.h"

#define GROUND_ALBEDO 0.75f /* about that of a white studio floor */
#define UPWARD FLOAT3(0.0f, 1.0f, 0.0f)

/* FAR where the ray does not come down on it. */
INLINE float ground_distance(const KernelGlobals *kg, float3 origin, float3 direction) {
    float height = origin.y - kg->scene->ground_height;
    return has_ground(kg) && height > 0.0f && direction.y < -1e-6f ? height / -direction.y : FAR;
}

INLINE Vertex ground_vertex(const KernelGlobals *kg, const Path *path, float distance) {
    Vertex vertex = {.point = {0},
                     .position = path->origin + distance * path->direction,
                     .face_normal = UPWARD,
                     .normal = UPWARD,
                     .margin = 0.0f,
                     .front = true,
                     .emitter = NO_INDEX};
    vertex.position.y = kg->scene->ground_height;
    return vertex;
}

/* The luminance that would fall on a point of the floor with nothing in the way. Surfaces that emit are left
 * out, here and below: they cast no shadows on it. */
INLINE float ground_open_irradiance(const KernelGlobals *kg, float3 position) {
    float sum = kg->scene->ground_irradiance;
    for (uint32_t i = kg->scene->lights.first_point; HAS(EMITTERS) && i < kg->scene->lights.emitter_count;
         i++) {
        LightSample sample = point_light_sample(emitter_at(kg, i), position);
        sum += luminance(sample.light) * maxf(sample.direction.y, 0.0f);
    }
    return sum;
}

/* Where there is a sky, half of a shadow's samples are drawn by the cosine rather than from the lights. */
INLINE float ground_cosine_share(const KernelGlobals *kg) {
    const Lights *lights = &kg->scene->lights;
    bool sky_only = lights->sky_share + lights->sun_share + lights->emitter_share == 0.0f;
    return sky_only ? 1.0f : max_component(VECTOR(kg->scene->sky.scale)) > 0.0f ? 0.5f : 0.0f;
}

/* Turns a light sample, or one by the cosine in its place, into one whose `light` is its share of the open
 * irradiance. */
INLINE LightSample ground_shadow_sample(const KernelGlobals *kg, float3 position, LightSample sample,
                                        float2 u, bool takes_cosine) {
    float by_cosine = ground_cosine_share(kg);
    if (takes_cosine) {
        sample.kind = LIGHT_SKY;
        sample.direction = warp_to_cosine(u).xzy;
    }
    if (sample.kind == LIGHT_NONE || sample.kind == LIGHT_TRIANGLE || sample.direction.y <= 0.0f) {
        sample.kind = LIGHT_NONE;
        return sample;
    }
    float pdf = 1.0f - by_cosine;
    if (sample.kind == LIGHT_SKY) {
        float2 uv = sky_uv(&kg->scene->sky, sample.direction);
        sample.light = sky_radiance(kg, uv);
        Receiver receiver = {position, UPWARD};
        float by_lights =
            light_pdf_of_sky(kg, receiver, sample.direction, uv) * (1.0f - sun_chance(kg, receiver));
        pdf = lerp(by_lights, sample.direction.y * (1.0f / PI), by_cosine);
    }
    float open = ground_open_irradiance(kg, position);
    sample.light = FLOAT3(open > 0.0f ? luminance(sample.light) * sample.direction.y / (pdf * open) : 0.0f);
    return sample;
}
