/* The shadow rays of the learning pass, drawn by the samplers that render a frame. The launch's sky is
 * sampled by its map alone, and its lights give every sample to the emitters. */
#pragma once

#include "kernels/learn/records.h"
#include "kernels/split/direct_light.h"

/* How a set's rays are drawn, and how many sets before it are drawn likewise. */
typedef struct RaySet {
    RayAim aim;
    uint32_t sample;
} RaySet;

INLINE RaySet ray_set(uint32_t index) {
    RaySet basic = {(RayAim)(AIM_HEMISPHERE + index), 0},
           hemisphere = {AIM_HEMISPHERE, 1 + index - BASIC_SETS},
           sky = {AIM_SKY, 1 + index - BASIC_SETS - ROOM_HEMISPHERE_SETS};
    if (index < BASIC_SETS)
        return basic;
    if (index < BASIC_SETS + ROOM_HEMISPHERE_SETS)
        return hemisphere;
    return sky;
}

INLINE bool scene_has_light_for(const SceneData *scene, RayAim aim) {
    if (aim == AIM_SUN)
        return scene->lights.sun_count > 0;
    return aim == AIM_EMITTER ? scene->lights.emitter_count > 0 : scene->sky.patches != 0;
}

/* A ray over the hemisphere gets its light from the host, which knows the mean radiance of its patch. */
INLINE LightSample sample_for_aim(const KernelGlobals *kg, RayAim aim, Receiver receiver, const Path *path) {
    float2 u = path_random(path, PAIR_LIGHT);
    if (aim == AIM_SKY)
        return sky_light_sample(kg, receiver, u);
    if (aim == AIM_SUN)
        return sun_sample(kg, u);
    if (aim == AIM_EMITTER)
        return light_sample(kg, receiver, u, path_random(path, PAIR_CHOICES).x);
    LightSample sample = {.kind = LIGHT_SKY,
                          .direction = from_basis(basis_around(receiver.normal), warp_to_cosine(u)),
                          .light = FLOAT3(0.0f)};
    return sample;
}

/* Fills in all of a ray's record but whether it is blocked. Returns whether `shadow` must be traced to tell.
 */
INLINE bool aim_learning_ray(const KernelGlobals *kg, GLOBAL const VertexRecord *from, uint32_t place,
                             RaySet set, GLOBAL RayRecord *record, ShadowRay *shadow) {
    RayRecord ray = {.aim = AIM_NONE};
    *record = ray;
    if (!(from->weight > 0.0f) || !scene_has_light_for(kg->scene, set.aim))
        return false;
    record->aim = (uint8_t)set.aim;
    Receiver receiver = {VECTOR(from->position), VECTOR(from->normal)};
    Path path = {.flags = 0, .sequence = {hash_pair(place, set.aim), set.sample}};
    path.volumes = volumes_of_world(kg); /* which leave nothing of a sun or the sky */
    LightSample sample = sample_for_aim(kg, set.aim, receiver, &path);
    if (sample.kind == LIGHT_NONE)
        return false;
    float cosine_pdf = maxf(dot3(sample.direction, receiver.normal), 0.0f) * (1.0f / PI);
    float light = average(sample.light) * cosine_pdf;
    /* As in shading, this bounds what a vertex right beside an emitter can add. */
    if (sample.kind == LIGHT_TRIANGLE)
        light *= mis_weight(sample.pdf, cosine_pdf);
    record->direction[0] = sample.direction.x;
    record->direction[1] = sample.direction.y;
    record->direction[2] = sample.direction.z;
    record->light = light;
    float2 uv = sky_uv(&kg->scene->sky, sample.direction);
    record->patch = spread_bits((uint32_t)(uv.x * (float)(2 * SKY_PATCH_ROWS))) |
                    spread_bits((uint32_t)(uv.y * (float)SKY_PATCH_ROWS)) << 1;
    Vertex vertex = {.position = receiver.position, .face_normal = receiver.normal, .margin = 0.0f};
    shadow->light = FLOAT3(1.0f);
    return (light > 0.0f || set.aim == AIM_HEMISPHERE) && shadow_aim(kg, &path, &vertex, &sample, shadow);
}
