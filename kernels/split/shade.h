/* Shade: gathers the light at a path's hit, samples the lights from there, and scatters the path or ends it.
 *
 * With a limit of N bounces a path is shaded at N + 1 vertices, and its last ray only gathers emission, so
 * that light sampling and scattering cover the same paths. Going straight through a pane or a lamp is no
 * bounce: the ray keeps its origin and pdf, and starts further on. */
#pragma once

#include "kernels/material/dispersion.h"
#include "kernels/material/layers.h"
#include "kernels/split/aovs.h"
#include "kernels/split/direct_light.h"
#include "kernels/split/flow.h"
#include "kernels/split/solid.h"

/* Roulette spares a path until it has scattered twice, and while it carries this much. A survivor that finds
 * a bright place is a speck in a dark pixel, so ending paths any sooner costs more in noise than it saves in
 * time. */
enum { ROULETTE_FROM = 2 };
#define ROULETTE_BELOW (1.0f / 6.0f)

/* The count of passes has an end, so that a path between many panes has one too. */
INLINE Transition pass_through(Path *path, Hit hit) {
    path->start = hit.t;
    path->flags += PATH_PASS_UNIT;
    return (path->flags & PATH_PASS_MASK) == PATH_PASS_MASK ? path_terminate()
                                                            : path_next(path, STAGE_INTERSECT);
}

/* Russian roulette. `u` is stratified, so a pixel loses close to its share of paths. */
INLINE bool survives(Path *path, float u) {
    float peak = max_component(path->throughput),
          chance = path_bounces(path) < ROULETTE_FROM ? 1.0f : minf(peak * (1.0f / ROULETTE_BELOW), 1.0f);
    path->throughput *= reciprocal(chance);
    return peak > 0.0f && u < chance;
}

/* A choice that has picked a light is hashed before it picks again. */
INLINE float reused_choice(float choice) {
    return unit_float(hash_word(float_as_uint(choice)));
}

typedef struct Bounce {
    float3 direction;
    float pdf;
    uint32_t kind;   /* TRACED_ bits */
    uint32_t normal; /* as Path.last_normal */
    bool spared;     /* it has had its roulette already */
} Bounce;

/* Sends the path on from a vertex, unless roulette ends it. Its throughput has been weighted already. */
INLINE Transition bounce_off(Path *path, Hit hit, const Vertex *vertex, Bounce bounce, float u) {
    path->origin = vertex_exit(vertex, bounce.direction);
    path->left = vertex->left;
    path->direction = bounce.direction;
    path->start = 0.0f;
    path->pdf = bounce.pdf;
    path->last_normal = bounce.normal;
    path->lineage = lineage_after_bounce(path->lineage, hit.t, bounce.pdf, bounce.kind);
    uint32_t counter = bounce.kind & TRACED_DIFFUSE ? PATH_DIFFUSE_SHIFT : PATH_GLOSSY_SHIFT;
    uint32_t no_reflection = TRACED_TRANSMISSION | (HAS(VOLUMES) ? TRACED_VOLUME : 0);
    path->flags += bounce.kind & no_reflection ? 1 : 1 + (1u << counter);
    path->flags |= path->flags & PATH_ROUGH ? PATH_INDIRECT : bounce.pdf > 0.0f ? PATH_ROUGH : 0;
    return (HAS(GRAPHS) && bounce.spared) || survives(path, u) ? path_next(path, STAGE_INTERSECT)
                                                               : path_terminate();
}

/* The first of the two `choices` has picked a light, and the second is for roulette. */
INLINE Transition scatter(const KernelGlobals *kg, Path *path, Hit hit, const Vertex *vertex,
                          const Bsdf *bsdf, float2 choices) {
    BsdfSample sample = bsdf_sample(bsdf, path_random(path, PAIR_SCATTER), reused_choice(choices.x));
    path->throughput *= sample.weight;
    if (HAS(TRANSPARENCY) && sample.lobe == LOBE_THIN && vertex->point.surface & SURFACE_PANE) {
        path->lineage.kind = TRACED_GLOSSY | TRACED_SINGULAR | TRACED_TRANSMISSION;
        return pass_through(path, hit);
    }
    if (path_is_spent(kg, path) || !sides_agree(vertex, sample.direction, sample.transmits))
        return path_terminate();
    if (sample.transmits && (sample.lobe == LOBE_GLASS || solid_scatters(kg, vertex->point.surface)))
        path->medium = vertex->front ? vertex->point.surface : NO_INDEX;
    bool diffuse = sample.lobe == LOBE_DIFFUSE || sample.lobe == LOBE_TRANSLUCENT;
    uint32_t kind = (diffuse ? TRACED_DIFFUSE : TRACED_GLOSSY) | (sample.pdf > 0.0f ? 0 : TRACED_SINGULAR) |
                    (sample.transmits ? TRACED_TRANSMISSION : TRACED_REFLECTION);
    Bounce bounce = {
        sample.direction, sample.pdf, kind,
        (HAS(EMITTERS) || HAS(PORTALS)) && !bsdf_transmits(bsdf) ? direction_pack(vertex->face_normal) : 0};
    return bounce_off(path, hit, vertex, bounce, choices.y);
}

/* Takes what the solid that the path is in has absorbed on the way to its hit. */
INLINE void absorb(const KernelGlobals *kg, Path *path, Hit hit) {
    if (path->medium != NO_INDEX)
        path->throughput *= exp(VECTOR(material_of(kg, path->medium)->absorption) * (path->start - hit.t));
}

/* Gathers the surface's emission and makes its BSDF. Returns false where the path does not scatter here: at a
 * lamp, and once it is out of bounces. */
INLINE bool meet_surface(const KernelGlobals *kg, Path *path, Hit hit, Vertex *vertex, Bsdf *bsdf) {
    *vertex = vertex_at(kg, hit, path->direction);
    absorb(kg, path, hit);
    GLOBAL const Material *material = material_of(kg, vertex->point.surface);
    float3 colour = base_colour_at(kg, vertex->point, material).xyz;
    gather_emission(kg, path, vertex, material, colour);
    if (vertex->point.surface & SURFACE_LAMP)
        return false;
    if (path_is_spent(kg, path) && !(vertex->point.surface & SURFACE_PANE))
        return false;
    bsdf_make(kg, vertex, -path->direction, colour, hit.shade_class, bsdf);
    if (HAS(DISPERSION))
        disperse(material, vertex->front, path->sequence, &path->throughput, bsdf);
    if (wants_aovs(kg, path))
        aovs_write_first_hit(kg, path, vertex->position, bsdf->normal, colour);
    return true;
}

INLINE Transition stage_shade(const KernelGlobals *kg, Path *path, Hit hit, ShadowRay *shadow) {
    if (hit.shade_class == CLASS_MISS) {
        gather_sky(kg, path, shadow);
        return path_terminate();
    }
    Vertex vertex;
    Bsdf bsdf;
    bool on_ground = hit.shade_class == CLASS_MATTE && has_ground(kg) && hit.triangle == HIT_GROUND;
    if (on_ground) {
        vertex = ground_vertex(kg, path, hit.t);
        bsdf_make_matte(UPWARD, FLOAT3(GROUND_ALBEDO), &bsdf);
    } else if (!meet_surface(kg, path, hit, &vertex, &bsdf)) {
        return vertex.point.surface & SURFACE_LAMP ? solid_divert(kg, path, pass_through(path, hit))
                                                   : path_terminate();
    }
    bsdf.shade_class = hit.shade_class;
    float2 choices = path_random(path, PAIR_CHOICES);
    if (bsdf_is_rough(&bsdf) && !path_is_spent(kg, path)) {
        Receiver receiver = {vertex.position, bsdf_transmits(&bsdf) ? FLOAT3(0.0f) : vertex.face_normal};
        float2 u = path_random(path, PAIR_LIGHT);
        /* The ground's shadow is sampled by the lights or by the cosine. The pair that places the sample also
         * chooses between the two, so that the samples of each stay stratified. */
        bool catches = on_ground && path_is_unscattered(path);
        float first = u.x; /* a vector's element has no address */
        bool takes_cosine = catches && choose(&first, ground_cosine_share(kg));
        u.x = first;
        LightSample sample = light_sample(kg, receiver, u, choices.x);
        if (catches) {
            sample = ground_shadow_sample(kg, vertex.position, sample, u, takes_cosine);
            shadow->is_cast = catch_shadow(kg, path, &vertex, &sample, shadow);
            return path_terminate();
        }
        shadow->is_cast =
            sample.kind != LIGHT_NONE && connect_to_light(kg, path, &vertex, &bsdf, &sample, shadow);
    }
    return solid_divert(kg, path, scatter(kg, path, hit, &vertex, &bsdf, choices));
}
