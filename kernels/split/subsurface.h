/* Subsurface: takes a path from where it has gone under a graph's surface to where it leaves.
 *
 * As in Cycles, a path under a surface meets only the instance that it entered, and leaves by the first of
 * its faces, whichever way that points and whatever it wears. So shells that overlap within one mesh are dark
 * where they do, other objects inside are not seen, and light that finds the hole in an open mesh is lost.
 *
 * The stage traces its own rays, so the path's ray starts at FAR and intersection passes over it. Path.walk
 * holds the medium and then the hit by which the path leaves, which shade_graph takes in place of its own.
 * Meanwhile Path.last_normal names the instance, and Path.pdf is how far the first flight goes until it is
 * clear of the face that it came through. */
#pragma once

#include "kernels/material/vertex.h"
#include "kernels/shader/triangle.h"
#include "kernels/split/flow.h"
#include "kernels/subsurface/burley.h"
#include "kernels/subsurface/methods.h"

/* Cycles gives a walk up after the first, which darkens a white one. From the second on, it walks a similar
 * isotropic medium in longer flights. */
enum { MAX_WALK_STEPS = 256, EXACT_WALK_STEPS = 10 };

/* A probe looks at so many faces at most. */
enum { MAX_BURLEY_FACES = 16 };

/* Cycles walks a darker medium as one of this albedo, and scales the light to make up for it. */
#define MIN_WALK_ALBEDO 0.2f

/* Shorter flights would be lost in the rounding of a position. */
#define SHORTEST_FLIGHT_IN_MARGINS 4.0f

/* ---- Path.walk ----
 * A word for each colour has the top of its extinction's float, over 12 bits for the root of what its albedo
 * lacks of 1. The colour that a medium shows is close to linear in that root. */

enum { WALK_ROOT_MASK = 0xfff };
enum {
    WALK_STEP_MASK = 0x1ff,
    WALK_IS_BURLEY = 1 << 9,
    WALK_FROM_BACK = 1 << 10,
    WALK_ANISOTROPY_SHIFT = 16
};

INLINE uint32_t walk_colour_pack(float extinction, float albedo) {
    return ((float_as_uint(extinction) + WALK_ROOT_MASK / 2) & ~(uint32_t)WALK_ROOT_MASK) |
           (uint32_t)(safe_sqrt(1.0f - albedo) * WALK_ROOT_MASK + 0.5f);
}

INLINE uint4 walk_pack(const WalkMedium *medium, uint32_t flags) {
    return UINT4(walk_colour_pack(medium->extinction.x, medium->albedo.x),
                 walk_colour_pack(medium->extinction.y, medium->albedo.y),
                 walk_colour_pack(medium->extinction.z, medium->albedo.z),
                 (uint32_t)(medium->anisotropy * 32767.0f + 32768.5f) << WALK_ANISOTROPY_SHIFT | flags);
}

INLINE WalkMedium walk_unpack(uint4 walk) {
    uint32_t low = WALK_ROOT_MASK;
    float3 root =
        FLOAT3((float)(walk.x & low), (float)(walk.y & low), (float)(walk.z & low)) * (1.0f / WALK_ROOT_MASK);
    WalkMedium medium = {
        FLOAT3(uint_as_float(walk.x & ~low), uint_as_float(walk.y & ~low), uint_as_float(walk.z & ~low)),
        1.0f - root * root, ((float)(walk.w >> WALK_ANISOTROPY_SHIFT) - 32768.0f) * (1.0f / 32767.0f)};
    return medium;
}

/* ---- In and out ---- */

/* Of a hit on a graph, the index of its ShaderInstance. */
INLINE uint32_t instance_index_of_hit(const KernelGlobals *kg, Hit hit) {
    ShaderTriangle triangle = triangle_of_hit(kg, hit);
    uint32_t own = triangle_head(scene_at(kg, triangle.place.attributes))->instance;
    return triangle.first_instance + (own & ~TRIANGLE_IN_OBJECT_SPACE);
}

/* For shade_graph, whose sample has chosen the lobe and weighted the throughput. Going under is no bounce, so
 * a new seed keeps the random numbers of the way out apart from those of the way in, and frees the camera's
 * pairs for this stage. */
INLINE Transition subsurface_enter(const KernelGlobals *kg, Path *path, Hit hit, const Vertex *vertex,
                                   const Subsurface *below, float3 direction) {
    bool is_burley = below->method == SUBSURFACE_BURLEY;
    WalkMedium medium = subsurface_medium(below, SHORTEST_FLIGHT_IN_MARGINS * vertex->margin);
    if (!is_burley) {
        /* The lobe's weight has the colour in it, which the walk is about to give. */
        float3 albedo = maxf3(medium.albedo, FLOAT3(MIN_WALK_ALBEDO));
        path->throughput *= medium.albedo / (albedo * maxf3(below->colour, FLOAT3(1e-20f)));
        medium.albedo = albedo;
    }
    path->walk = walk_pack(&medium, (is_burley ? WALK_IS_BURLEY : 0) | (vertex->front ? 0 : WALK_FROM_BACK));
    path->last_normal = instance_index_of_hit(kg, hit);
    path->origin = vertex->position;
    path->pdf = vertex->margin * reciprocal(maxf(-dot3(direction, vertex->face_normal), 1e-6f));
    path->direction = direction;
    path->start = FAR;
    path->sequence.seed = hash_word(path->sequence.seed);
    uint32_t kind = path->lineage.kind & ~(TRACED_CAMERA | TRACED_TO_BACKDROP);
    path->lineage = lineage_after_bounce(path->lineage, hit.t, 0.0f, kind | TRACED_SUBSURFACE);
    return max_component(path->throughput) > 0.0f ? path_next(path, STAGE_SUBSURFACE) : path_terminate();
}

/* It is shaded as if a ray had come the other way. */
INLINE Transition subsurface_leave(Path *path, Hit hit, float3 outward) {
    path->walk =
        UINT4(float_as_uint(hit.barycentric.x), float_as_uint(hit.barycentric.y), hit.triangle, hit.object);
    path->direction = -outward;
    return max_component(path->throughput) > 0.0f ? path_next(path, STAGE_SHADE_GRAPH) : path_terminate();
}

INLINE Hit subsurface_exit_hit(const Path *path) {
    uint4 walk = path->walk;
    Hit hit = {0.0f, FLOAT2(uint_as_float(walk.x), uint_as_float(walk.y)), walk.z, walk.w, CLASS_GRAPH};
    return hit;
}

/* ---- The way between ---- */

/* The nearest face of the path's own instance. Any other hit is undone as soon as it is found. */
OUTLINE Hit trace_own_instance(const KernelGlobals *kg, uint32_t instance, float3 origin, float3 direction,
                               float start, float end) {
    Ray ray = {origin, direction, start, end, RAY_SCATTERED};
    Traversal walk;
    TraversalStack stack;
    traversal_begin(kg, &walk, ray);
    Hit own = walk.hit;
    do {
        if (!traversal_has_items(&walk))
            traversal_visit_node(kg, &walk, stack);
        while (traversal_has_items(&walk)) {
            traversal_visit_item(kg, &walk, stack, false);
            if (walk.hit.triangle == own.triangle && walk.hit.object == own.object)
                continue;
            if (walk.hit.shade_class == CLASS_GRAPH && instance_index_of_hit(kg, walk.hit) == instance)
                own = walk.hit;
            walk.hit = own;
            walk.ray.end = own.t;
        }
    } while (traversal_resume(kg, &walk, stack));
    return own;
}

/* One of the faces that a probe crosses stands for all, chosen by their weights. The path leaves on the side
 * that it entered by: the front, or the back. */
INLINE Transition subsurface_probe(const KernelGlobals *kg, Path *path) {
    float3 sharpness = walk_unpack(path->walk).extinction;
    uint32_t seed = sequence_hash(path->sequence, NO_INDEX);
    BurleyProbe probe =
        burley_probe(-path->direction, sharpness, colour_shares(path->throughput),
                     sequence_pair(path->sequence, PAIR_PIXEL), sequence_pair(path->sequence, PAIR_LENS));
    float3 along = from_basis(probe.axes, probe.along), light = FLOAT3(0.0f), outward = along;
    float3 origin = path->origin + probe.middle - along * probe.half_length;
    float start = 0.0f, sum = 0.0f;
    Hit chosen = {0};
    NO_UNROLL for (uint32_t faces = 0; faces < MAX_BURLEY_FACES; faces++) {
        Hit hit = trace_own_instance(kg, path->last_normal, origin, along, start, 2.0f * probe.half_length);
        if (hit.triangle == HIT_NOTHING)
            break;
        start = hit.t;
        Vertex vertex = vertex_at(kg, hit, along);
        float distance = fast_sqrt(dot3(probe.middle, probe.middle) + square(hit.t - probe.half_length));
        float3 found = path->throughput * burley_weight(&probe, sharpness, vertex.face_normal, distance);
        sum += average(found);
        if (walk_random(&seed) * sum < average(found)) {
            chosen = hit;
            light = found * reciprocal(average(found));
            outward =
                vertex.front == !(path->walk.w & WALK_FROM_BACK) ? vertex.face_normal : -vertex.face_normal;
        }
    }
    path->throughput = light * sum;
    return subsurface_leave(path, chosen, outward);
}

/* An isotropic medium that spreads light as this one does, once the light has forgotten its direction. */
INLINE WalkMedium similar_medium(WalkMedium medium) {
    float3 kept = 1.0f - medium.albedo * medium.anisotropy;
    WalkMedium similar = {medium.extinction * kept, medium.albedo * (1.0f - medium.anisotropy) / kept, 0.0f};
    return similar;
}

INLINE Transition subsurface_walk(const KernelGlobals *kg, Path *path) {
    WalkMedium medium = walk_unpack(path->walk);
    uint32_t first = path->walk.w & WALK_STEP_MASK;
    if (first > EXACT_WALK_STEPS)
        medium = similar_medium(medium);
    NO_UNROLL for (uint32_t step = first; step < first + WALK_STEPS_PER_ROUND; step++) {
        uint32_t seed = sequence_hash(path->sequence, NO_INDEX - step);
        float2 for_turn = walk_random_pair(&seed), for_length = walk_random_pair(&seed);
        if (step == EXACT_WALK_STEPS)
            medium = similar_medium(medium);
        if (step)
            path->direction = walk_turn(path->direction, medium.anisotropy, for_turn);
        else
            for_length = sequence_pair(path->sequence, PAIR_PIXEL);
        float length = flight_length(&medium, path->throughput, for_length);
        Hit hit = trace_own_instance(kg, path->last_normal, path->origin, path->direction,
                                     step ? 0.0f : path->pdf, length);
        path->throughput = flight_end(&medium, path->throughput, hit.t, hit.triangle == HIT_NOTHING);
        if (hit.triangle != HIT_NOTHING)
            return subsurface_leave(path, hit, path->direction);
        if (!walk_survives(&path->throughput, walk_random(&seed)))
            return path_terminate();
        path->origin += path->direction * length;
    }
    path->walk.w += WALK_STEPS_PER_ROUND;
    return first + WALK_STEPS_PER_ROUND < MAX_WALK_STEPS ? path_next(path, STAGE_SUBSURFACE)
                                                         : path_terminate();
}

INLINE Transition stage_subsurface(const KernelGlobals *kg, Path *path, Hit hit, ShadowRay *shadow) {
    (void)hit, (void)shadow;
    return path->walk.w & WALK_IS_BURLEY ? subsurface_probe(kg, path) : subsurface_walk(kg, path);
}
