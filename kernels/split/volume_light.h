/* The light that media scatter straight from a light into a path. The light is picked for the whole segment,
 * so that the place can then be drawn to suit it. */
#pragma once

#include "kernels/split/shade_graph.h"
#include "kernels/volume/passage.h"
#include "kernels/volume/phase.h"

typedef struct SegmentLight {
    LightKind kind; /* LIGHT_POINT for any emitter */
    uint32_t emitter;
    float probability;
    float2 u;      /* for the place on it */
    Beacon beacon; /* all 0 but for an emitter */
} SegmentLight;

/* `pick` chooses among the emitters. */
INLINE SegmentLight segment_choose_light(const KernelGlobals *kg, const Segment *segment, float2 u,
                                         float pick) {
    const Lights *lights = &kg->scene->lights;
    SegmentLight light = {.kind = LIGHT_NONE, .probability = 1.0f - lights->sun_share};
    if (lights->sun_share > 0.0f && choose(&pick, lights->sun_share)) {
        light.kind = LIGHT_SUN;
        light.probability = lights->sun_share;
    } else if (samples_emitters(kg) && choose(&pick, lights->emitter_share)) {
        light.kind = LIGHT_POINT;
        light.probability *= lights->emitter_share;
        light.emitter = segment_choose_emitter(kg, segment, pick, &light.probability);
        light.beacon = beacon_of_emitter(kg, segment, light.emitter, u);
    } else if (samples_sky(kg)) {
        light.kind = LIGHT_SKY;
        light.probability *= lights->sky_share;
    }
    light.u = u;
    return light;
}

/* Its pdf is the one that light_sample() would have at that point, since that is what a scattered ray is
 * weighed against. Any weights are right, so long as the two agree. */
INLINE LightSample segment_light_sample(const KernelGlobals *kg, const SegmentLight *light, float3 position) {
    const Lights *lights = &kg->scene->lights;
    Receiver receiver = {position, FLOAT3(0.0f)};
    LightSample sample = {.kind = LIGHT_NONE};
    if (light->kind == LIGHT_SUN) {
        sample = sun_sample(kg, light->u);
    } else if (HAS(EMITTERS) && light->kind == LIGHT_POINT) {
        sample = emitter_sample(kg, light->emitter, position, light->u);
        if (sample.pdf > 0.0f)
            sample.pdf *= maxf(lights->emitter_share *
                                   light_tree_probability(kg, receiver, emitter_at(kg, light->emitter)->rank),
                               1e-12f);
    } else if (HAS(SKY_LIGHT) && light->kind == LIGHT_SKY) {
        sample = sky_light_sample(kg, receiver, light->u);
        sample.pdf *= lights->sky_share;
    }
    sample.light *= reciprocal(light->probability);
    return sample;
}

/* A point in a medium, as the functions for surfaces take it. */
INLINE Vertex vertex_in_medium(float3 position) {
    Vertex vertex = {.position = position, .face_normal = FLOAT3(0.0f), .margin = 0.0f};
    return vertex;
}

/* `eagerness` is what multiplies the pdf of a ray that is scattered from the segment. */
INLINE bool connect_medium(const KernelGlobals *kg, const Path *path, const SegmentLight *light,
                           const Scattering *lit, float eagerness, ShadowRay *shadow) {
    Vertex vertex = vertex_in_medium(path->origin + path->direction * lit->t);
    LightSample sample = segment_light_sample(kg, light, vertex.position);
    if (sample.kind == LIGHT_NONE || light_hidden_from(kg, &sample) & HIDDEN_FROM_VOLUME)
        return false;
    float cosine = dot3(path->direction, sample.direction), pdf = phase_pdf(lit->phase, cosine);
    Path scattered = *path;
    scattered.throughput = scattering_weight(lit);
    bool is_cast = cast_to_light(kg, &scattered, &vertex,
                                 FLOAT4(FLOAT3(pdf * phase_weight(lit->phase, cosine)), pdf * eagerness),
                                 &sample, shadow);
    shadow->seed = hash_pair(shadow->seed, path->volume_counts + 1);
    return is_cast;
}
