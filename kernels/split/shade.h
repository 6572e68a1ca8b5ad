/* Shade: gathers the light at a path's hit, samples the lights from there, and scatters the path or ends it.
 *
 * With a limit of N bounces a path is shaded at N + 1 vertices, and its last ray only gathers emission, so
 * that light sampling and scattering cover the same paths. Going straight through a pane or a lamp is no
 * bounce: the ray keeps its origin and pdf, and starts further on. */
#pragma once

#include "kernels/material/layers.h"
#include "kernels/split/film.h"
#include "kernels/split/ground.h"

typedef struct Transition {
    bool goes_on;    /* to intersect; otherwise to accumulate */
    bool has_shadow; /* which comes before either */
} Transition;

/* Roulette spares a path until it has scattered twice, and while it carries this much. A survivor that finds
 * a bright place is a speck in a dark pixel, so ending paths any sooner costs more in noise than it saves in
 * time. */
enum { ROULETTE_FROM = 2 };
#define ROULETTE_BELOW (1.0f / 6.0f)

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

INLINE void gather(const KernelGlobals *kg, Path *path, float3 light) {
    path->radiance +=
        clamp_light(kg, path->throughput * light, path->flags & PATH_INDIRECT, path_bounces(path) > 1);
}

/* The point that sampled the lights last. */
INLINE Receiver last_receiver(const Path *path) {
    Receiver receiver = {path->origin,
                         path->last_normal ? direction_unpack(path->last_normal) : FLOAT3(0.0f)};
    return receiver;
}

INLINE void gather_sky(const KernelGlobals *kg, Path *path) {
    if (kg->scene->transparent && path_is_unscattered(path)) {
        path->address |= ADDRESS_CLEAR;
        return;
    }
    bool weighed = path->pdf > 0.0f && samples_sky(kg);
    float2 uv = weighed || kg->scene->sky.width ? sky_uv(&kg->scene->sky, path->direction) : FLOAT2(0.0f);
    float weight = weighed
                       ? mis_weight(path->pdf, light_pdf_of_sky(kg, last_receiver(path), path->direction, uv))
                       : 1.0f;
    gather(kg, path, sky_radiance(kg, uv) * weight);
    if (path->pdf == PDF_DELTA)
        gather(kg, path, suns_radiance(kg, path->direction));
}

INLINE void gather_emission(const KernelGlobals *kg, Path *path, const Vertex *vertex,
                            GLOBAL const Material *material, float3 colour) {
    if (material->flags & MATERIAL_UNLIT) {
        gather(kg, path, colour);
    } else if (max_component(VECTOR(material->emission)) > 0.0f &&
               (vertex->front || material->flags & MATERIAL_DOUBLE_SIDED)) {
        float weight = 1.0f;
        if (path->pdf > 0.0f)
            weight = mis_weight(path->pdf, light_pdf_of_emitter(kg, last_receiver(path), vertex));
        gather(kg, path, emission_at(kg, vertex->point, material) * weight);
    }
}

/* Returns false where the ground is in the way. */
INLINE bool shadow_aim(const KernelGlobals *kg, const Path *path, const Vertex *vertex,
                       const LightSample *sample, ShadowRay *shadow) {
    shadow->origin = vertex_exit(vertex, sample->direction);
    shadow->direction = sample->direction;
    shadow->length = FAR;
    if (sample->kind >= LIGHT_POINT) {
        shadow->direction = sample->target - shadow->origin;
        shadow->length = 1.0f - 0x1p-20f;
    }
    shadow->seed =
        HAS(TRANSPARENCY)
            ? sequence_hash(path->sequence, 2 * (path->flags & (PATH_BOUNCE_MASK | PATH_PASS_MASK)) + 1)
            : 0;
    shadow->inverted = false;
    return ground_distance(kg, shadow->origin, shadow->direction) >= shadow->length;
}

/* Light from the wrong side of the face would leak through it. */
INLINE bool sides_agree(const Vertex *vertex, float3 direction, bool transmits) {
    return (dot3(direction, vertex->face_normal) < 0.0f) == transmits;
}

INLINE bool connect_to_light(const KernelGlobals *kg, const Path *path, const Vertex *vertex,
                             const Bsdf *bsdf, const LightSample *sample, ShadowRay *shadow) {
    bool transmits = bsdf_transmits(bsdf) && dot3(sample->direction, bsdf->basis.z) < 0.0f;
    if (!sides_agree(vertex, sample->direction, transmits))
        return false;
    float4 value = bsdf_evaluate(bsdf, sample->direction);
    float weight = sample->pdf > 0.0f ? mis_weight(sample->pdf, value.w) : 1.0f;
    shadow->light = clamp_light(kg, path->throughput * value.xyz * sample->light * weight,
                                path->flags & PATH_ROUGH, path_bounces(path) > 0);
    return max_component(shadow->light) > 0.0f && shadow_aim(kg, path, vertex, sample, shadow);
}

/* The camera's ray has met the ground: the path takes what lies behind it, less the shadow there. */
INLINE bool catch_shadow(const KernelGlobals *kg, Path *path, const Vertex *vertex, const LightSample *sample,
                         ShadowRay *shadow) {
    gather_sky(kg, path);
    film_add_shadow_share(kg, path, sample->kind == LIGHT_NONE ? 0.0f : sample->light.x);
    if (sample->kind == LIGHT_NONE || !shadow_aim(kg, path, vertex, sample, shadow))
        return false;
    shadow->light = sample->light * (path->address & ADDRESS_CLEAR ? FLOAT3(1.0f) : -path->radiance);
    shadow->inverted = true;
    return true;
}

INLINE bool pass_through(Path *path, Hit hit) {
    path->start = hit.t;
    path->flags += PATH_PASS_UNIT;
    return (path->flags & PATH_PASS_MASK) != PATH_PASS_MASK;
}

/* Russian roulette. `u` is stratified, so a pixel loses close to its share of paths. */
INLINE bool survives(const KernelGlobals *kg, Path *path, float u) {
    float peak = max_component(path->throughput),
          chance = path_bounces(path) < ROULETTE_FROM ? 1.0f : minf(peak * (1.0f / ROULETTE_BELOW), 1.0f);
    path->throughput *= reciprocal(chance);
    return peak > 0.0f && u < chance;
}

INLINE bool scatter(const KernelGlobals *kg, Path *path, Hit hit, const Vertex *vertex, const Bsdf *bsdf,
                    float2 choices) {
    BsdfSample sample =
        bsdf_sample(bsdf, path_random(path, PAIR_SCATTER), unit_float(hash_word(float_as_uint(choices.x))));
    path->throughput *= sample.weight;
    if (HAS(TRANSPARENCY) && sample.lobe == LOBE_THIN && vertex->point.surface & SURFACE_PANE)
        return pass_through(path, hit);
    if (path_is_spent(kg, path) || !sides_agree(vertex, sample.direction, sample.transmits))
        return false;
    if (sample.lobe == LOBE_GLASS && sample.transmits)
        path->medium = vertex->front ? vertex->point.surface : NO_INDEX;
    path->origin = vertex_exit(vertex, sample.direction);
    path->direction = sample.direction;
    path->start = 0.0f;
    path->pdf = sample.pdf;
    path->last_normal =
        (HAS(EMITTERS) || HAS(PORTALS)) && !bsdf_transmits(bsdf) ? direction_pack(vertex->face_normal) : 0;
    uint32_t kind = sample.lobe == LOBE_DIFFUSE ? PATH_DIFFUSE_SHIFT : PATH_GLOSSY_SHIFT;
    path->flags += sample.transmits ? 1 : 1 + (1u << kind);
    path->flags |= path->flags & PATH_ROUGH ? PATH_INDIRECT : sample.pdf > 0.0f ? PATH_ROUGH : 0;
    return survives(kg, path, choices.y);
}

/* Takes in what the surface itself gives, and makes its BSDF. Returns false where there is no more to do. */
INLINE bool meet_surface(const KernelGlobals *kg, Path *path, Hit hit, uint32_t shade_class, Vertex *vertex,
                         Bsdf *bsdf, Transition *next) {
    *vertex = vertex_at(kg, hit, path->direction);
    if (path->medium != NO_INDEX)
        path->throughput *= exp(VECTOR(material_of(kg, path->medium)->absorption) * (path->start - hit.t));
    GLOBAL const Material *material = material_of(kg, vertex->point.surface);
    float3 colour = base_colour_at(kg, vertex->point, material).xyz;
    gather_emission(kg, path, vertex, material, colour);
    if (vertex->point.surface & SURFACE_LAMP) {
        next->goes_on = pass_through(path, hit);
        return false;
    }
    if (path_is_spent(kg, path) && !(vertex->point.surface & SURFACE_PANE))
        return false;
    bsdf_make(kg, vertex, -path->direction, colour, shade_class, bsdf);
    if (HAS(EXTRAS) && kg->launch->film.channels > 4 && path_is_unscattered(path))
        film_add_features(kg, path, colour, bsdf->normal, vertex->position);
    return true;
}

/* `shade_class` is the hit's. */
INLINE Transition stage_shade(const KernelGlobals *kg, Path *path, Hit hit, uint32_t shade_class,
                              ShadowRay *shadow) {
    Transition next = {false, false};
    if (shade_class == CLASS_MISS) {
        gather_sky(kg, path);
        return next;
    }
    Vertex vertex;
    Bsdf bsdf;
    bool on_ground = shade_class == CLASS_MATTE && has_ground(kg) && hit.triangle == HIT_GROUND;
    if (on_ground) {
        vertex = ground_vertex(kg, path, hit.t);
        bsdf_make_matte(UPWARD, FLOAT3(GROUND_ALBEDO), &bsdf);
    } else if (!meet_surface(kg, path, hit, shade_class, &vertex, &bsdf, &next)) {
        return next;
    }
    bsdf.shade_class = shade_class;
    float2 choices = path_random(path, PAIR_CHOICES);
    if (bsdf_is_rough(&bsdf) && !path_is_spent(kg, path)) {
        Receiver receiver = {vertex.position, bsdf_transmits(&bsdf) ? FLOAT3(0.0f) : vertex.face_normal};
        float2 u = path_random(path, PAIR_LIGHT);
        /* Chosen by the same pair, so that each way's samples stay stratified. */
        bool catches = on_ground && path_is_unscattered(path);
        float first = u.x; /* a vector's element has no address */
        bool takes_cosine = catches && choose(&first, ground_cosine_share(kg));
        u.x = first;
        LightSample sample = light_sample(kg, receiver, u, choices.x);
        if (catches) {
            sample = ground_shadow_sample(kg, vertex.position, sample, u, takes_cosine);
            next.has_shadow = catch_shadow(kg, path, &vertex, &sample, shadow);
            return next;
        }
        next.has_shadow =
            sample.kind != LIGHT_NONE && connect_to_light(kg, path, &vertex, &bsdf, &sample, shadow);
    }
    next.goes_on = scatter(kg, path, hit, &vertex, &bsdf, choices);
    return next;
}
