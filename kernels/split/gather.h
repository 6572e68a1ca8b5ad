/* The light that a path finds by hitting it: the sky, the suns and surfaces that emit. Each is weighed
 * against the chance that the path's last vertex found the same light with a shadow ray (direct_light.h). */
#pragma once

#include "kernels/light/lights.h"
#include "kernels/split/film.h"

/* Sheaf's own clamp limits the largest channel, of light that had bounced before it reached the first
 * rough surface. Cycles' two limit the mean of the channels, and count any second bounce as indirect. */
INLINE float3 clamp_light(const KernelGlobals *kg, float3 light, bool past_rough, bool past_first_bounce) {
    const SceneData *scene = kg->scene;
    float peak = max_component(light), mean = average(light),
          limit = past_first_bounce ? scene->indirect_clamp : scene->direct_clamp;
    if (past_rough && peak > scene->clamp)
        return light * minf(scene->clamp * reciprocal(peak), limit * reciprocal(mean));
    return mean > limit ? light * (limit * reciprocal(mean)) : light;
}

/* For the light of a shadow ray, from a path with those flags. */
INLINE float3 clamp_direct_light(const KernelGlobals *kg, float3 light, uint32_t path_flags) {
    return clamp_light(kg, light, path_flags & PATH_ROUGH, (path_flags & PATH_BOUNCE_MASK) > 0);
}

/* For the light that the path's own ray has found. */
INLINE float3 clamp_found_light(const KernelGlobals *kg, float3 light, uint32_t path_flags) {
    return clamp_light(kg, light, path_flags & PATH_INDIRECT, (path_flags & PATH_BOUNCE_MASK) > 1);
}

INLINE void gather(const KernelGlobals *kg, Path *path, float3 light) {
    path->radiance += clamp_found_light(kg, path->throughput * light, path->flags);
}

/* The point that sampled the lights last. */
INLINE Receiver last_receiver(const Path *path) {
    Receiver receiver = {path->origin,
                         path->last_normal ? direction_unpack(path->last_normal) : FLOAT3(0.0f)};
    return receiver;
}

/* Whether its ray is of a kind that those HIDDEN_FROM_ bits name. */
INLINE bool path_is_blind_to(const Path *path, uint32_t hidden_from) {
    uint32_t kind = path->lineage.kind;
    return hidden_from & ((kind & TRACED_CAMERA ? HIDDEN_FROM_CAMERA : 0) |
                          (kind & TRACED_DIFFUSE ? HIDDEN_FROM_DIFFUSE : 0) |
                          (kind & TRACED_GLOSSY && kind & TRACED_REFLECTION ? HIDDEN_FROM_GLOSSY : 0) |
                          (HAS(VOLUMES) && kind & TRACED_VOLUME ? HIDDEN_FROM_VOLUME : 0) |
                          (kind & TRACED_TRANSMISSION ? HIDDEN_FROM_TRANSMISSION : 0));
}

/* Has the light stage run the graph of a lamp or of the world, which the path has found at that distance. The
 * shadow ray that carries its light has no length, so nothing is in its way. */
INLINE void gather_by_graph(const Path *path, uint32_t emitter, float3 light, float distance,
                            ShadowRay *shadow) {
    ShadowRay found = {.origin = path->origin,
                       .direction = path->direction * distance,
                       .length = 0.0f,
                       .seed = 0,
                       .light = path->throughput * light,
                       .inverted = false,
                       .is_cast = true,
                       .path_flags = path->flags,
                       .emitter = emitter,
                       .barycentric = FLOAT2((float)(path->lineage.kind & ~LINK_BITS), 0.0f)};
    *shadow = found;
}

/* Without a `shadow` to cast, a world that varies is taken from its map. */
INLINE void gather_world(const KernelGlobals *kg, Path *path, ShadowRay *shadow) {
    bool weighed = path->pdf > 0.0f && samples_sky(kg);
    float2 uv = weighed || kg->scene->sky.width ? sky_uv(&kg->scene->sky, path->direction) : FLOAT2(0.0f);
    float weight = weighed
                       ? mis_weight(path->pdf, light_pdf_of_sky(kg, last_receiver(path), path->direction, uv))
                       : 1.0f;
    bool is_seen = !HAS(GRAPHS) || !path_is_blind_to(path, kg->scene->sky.hidden_from);
    if (is_seen && sky_has_graph(kg) && shadow)
        gather_by_graph(path, EMITTER_WORLD, FLOAT3(weight), 1.0f, shadow);
    else if (is_seen)
        gather(kg, path, sky_radiance(kg, uv) * weight);
    if (path->pdf == PDF_DELTA)
        gather(kg, path, suns_radiance(kg, path->direction));
}

/* The world, or else the transparent film. */
INLINE void gather_sky(const KernelGlobals *kg, Path *path, ShadowRay *shadow) {
    if (kg->scene->transparent && path_sees_backdrop(path)) {
        if (HAS(GRAPHS) && (HAS(VOLUMES) || path->flags & (PATH_BOUNCE_MASK | PATH_PASS_MASK) ||
                            max_component(path->radiance) > 0.0f))
            film_add_transparency(kg, path, average(path->throughput));
        else
            path->address |= ADDRESS_CLEAR;
        return;
    }
    gather_world(kg, path, shadow);
}

/* Whether the light of a surface with those links counts for the path that has hit it. */
INLINE bool path_finds_emitter(const Path *path, const Vertex *vertex, uint32_t links) {
    bool is_only_sampled = HAS(LIGHT_LINKS) && SHADOW_SET_OF(links) && vertex->emitter != NO_INDEX;
    return !IS_UNLINKED(links, path->lineage.kind) && !(is_only_sampled && path->pdf > 0.0f);
}

INLINE float emitter_hit_weight(const KernelGlobals *kg, const Path *path, const Vertex *vertex) {
    return path->pdf > 0.0f ? mis_weight(path->pdf, light_pdf_of_emitter(kg, last_receiver(path), vertex))
                            : 1.0f;
}

INLINE void gather_emission(const KernelGlobals *kg, Path *path, const Vertex *vertex,
                            GLOBAL const Material *material, float3 colour) {
    if (material->flags & MATERIAL_UNLIT) {
        gather(kg, path, colour);
    } else if (max_component(VECTOR(material->emission)) > 0.0f &&
               (vertex->front || material->flags & MATERIAL_DOUBLE_SIDED)) {
        float weight = emitter_hit_weight(kg, path, vertex);
        gather(kg, path, emission_at(kg, vertex->point, material) * weight);
    }
}
