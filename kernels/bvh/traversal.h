/* A ray's walk through one or two levels of wide BVH, a step at a time, so that an entry point can give a
 * thread a new ray while its neighbours are still at work.
 *
 * The result does not depend on the shape of the tree: equal distances go to the lower id, and what a cutout
 * or a pane lets through is decided by a hash of the ray's seed and the triangle. */
#pragma once

#include "kernels/bvh/curve.h"
#include "kernels/bvh/departure.h"
#include "kernels/bvh/node.h"
#include "kernels/bvh/triangle.h"
#include "kernels/bvh/visibility.h"
#include "kernels/material/transparency.h"
#include "kernels/motion/objects.h"
#include "kernels/sample/sequence.h"
#include "kernels/volume/data.h"

typedef enum RayKind {
    RAY_CAMERA,   /* skips lamps and the backs of single-sided surfaces */
    RAY_SPECULAR, /* from a mirror or smooth glass */
    RAY_SCATTERED,
    RAY_SHADOW, /* stops at any hit */
} RayKind;

typedef struct Ray {
    float3 origin, direction;
    float start, end;
    RayKind kind;
    uint32_t seed;
    uint32_t hidden_by; /* it skips an instance that has any of these flags */
    uint32_t left;      /* the primitive_key() of what it starts on and so skips, or 0 */
} Ray;

/* Whether paths and shadow rays remember the primitive that they left. */
#define SKIPS_LEFT HAS(GRAPHS)

/* Neither is the Ref of a triangle. */
enum { HIT_NOTHING, HIT_GROUND };

typedef struct Hit {
    float t;
    float2 barycentric;
    Ref triangle; /* or a Strand; kernels/material/strand.h explains such a hit */
    uint32_t object, shade_class;
} Hit;

enum { ALL_CHANNELS = 7 };

enum { BVH_NODE_ROWS = sizeof(BvhNode) / REF_UNIT, CURVE_NODE_ROWS = sizeof(CurveNode) / REF_UNIT };

/* Its stack is apart from it, so that it can stay in registers. */
typedef struct Traversal {
    Ray ray; /* `end` closes in as hits are found */
    Hit hit;
    uint32_t channels; /* a bit for each colour that still gets through to a shadow ray's end */
    BoxRay box_ray;
    Shear shear;
    uint2 nodes; /* first_child; the children still to visit, above their parent's inner_slots */
    uint2 items; /* first_item; those still to test */
    uint32_t depth;
    Ref tree, triangles;
    uint32_t object, object_depth; /* the one that the ray is in, or NO_INDEX, and the depth at its root */
    uint32_t passes;               /* of a shadow ray, through graphs */
    uint32_t step_count;           /* of the triangles of the object that it is in */
    uint32_t crossings;            /* and through the boundaries of volumes */
} Traversal;

/* A limit on transparent bounces above this is no limit. A path's count has room for a few more. */
enum { MAX_COUNTED_PASSES = 60 };

/* Above the walk's own entries lie the triangles that `passes` has counted, and then the crossings. */
enum { FIRST_CROSSING = BVH_STACK_SIZE + (HAS(GRAPH_SHADOWS) ? MAX_COUNTED_PASSES : 0) };
typedef uint2 TraversalStack[FIRST_CROSSING + (HAS(VOLUMES) ? MAX_CROSSINGS : 0)];

#define ROOT_ONLY UINT2(0, 0x80000000u)

INLINE bool traversal_is_in_curves(const Traversal *walk) {
    return HAS(CURVES) && walk->triangles & TREE_OF_CURVES;
}

INLINE void traversal_begin(const KernelGlobals *kg, Traversal *walk, Ray ray) {
    Hit none = {ray.end, FLOAT2(0.0f), HIT_NOTHING, 0, CLASS_MISS};
    walk->ray = ray;
    walk->hit = none;
    walk->channels = ALL_CHANNELS;
    walk->box_ray = box_ray(ray.origin, ray.direction);
    walk->shear = shear_across(ray.direction);
    walk->nodes = ROOT_ONLY;
    walk->items = UINT2(0);
    walk->depth = walk->object_depth = walk->passes = walk->step_count = walk->crossings = 0;
    walk->tree = kg->scene->nodes;
    walk->triangles = kg->scene->triangles;
    walk->object = NO_INDEX;
}

INLINE bool traversal_has_items(const Traversal *walk) {
    return walk->items.y != 0;
}
INLINE bool traversal_has_nodes(const Traversal *walk) {
    return walk->nodes.y > ITEM_HITS;
}

/* Takes the nearest node that waits. There must be one, and no items. */
INLINE void traversal_visit_node(const KernelGlobals *kg, Traversal *walk, uint2 *stack) {
    uint32_t bit = highest_bit(walk->nodes.y), slot = (bit ^ walk->box_ray.octant) & 7u;
    uint32_t index = walk->nodes.x + count_bits(walk->nodes.y & ~(0xffffffffu << slot));
    walk->nodes.y ^= 1u << bit;
    if (traversal_has_nodes(walk))
        stack[walk->depth++] = walk->nodes;
    bool is_turned = traversal_is_in_curves(walk);
    GLOBAL const uint4 *rows = (GLOBAL const uint4 *)scene_at(kg, walk->tree) +
                               (size_t)index * (is_turned ? CURVE_NODE_ROWS : BVH_NODE_ROWS);
    uint4 head = rows[0], links = rows[1];
    BoxRay ray = is_turned ? box_ray_in_node(walk->box_ray, walk->shear, rows[BVH_NODE_ROWS]) : walk->box_ray;
    uint32_t hits = node_hits((GLOBAL const BvhNode *)rows, head, links, ray, walk->ray.start, walk->ray.end);
    walk->nodes = UINT2(links.x, (hits & ~ITEM_HITS) | head.w >> 24);
    walk->items = UINT2(links.y, hits & ITEM_HITS);
}

INLINE void traversal_enter_object(const KernelGlobals *kg, Traversal *walk, uint2 *stack, uint32_t index) {
    if (traversal_has_nodes(walk))
        stack[walk->depth++] = walk->nodes;
    if (traversal_has_items(walk))
        stack[walk->depth++] = walk->items;
    float4 links = ((GLOBAL const float4 *)object_at(kg, index))[3];
    Affine inward = object_from_world(kg, index);
    float3 direction = to_basis(inward.rows, walk->ray.direction);
    walk->box_ray = box_ray(affine_apply(inward, walk->ray.origin), direction);
    walk->step_count = moment_step_count(object_moment(kg, index));
    walk->tree = float_as_uint(links.x);
    walk->triangles = float_as_uint(links.y);
    walk->shear = traversal_is_in_curves(walk) ? frame_across(direction) : shear_across(direction);
    walk->object = index;
    walk->object_depth = walk->depth;
    walk->nodes = ROOT_ONLY;
    walk->items.y = 0;
    /* An object that has shrunk to nothing at this time has no space to walk in. */
    if (HAS(MOTION) && max_component(fabs(direction)) == 0.0f)
        walk->nodes.y = 0;
}

INLINE uint32_t object_id(const KernelGlobals *kg, uint32_t index) {
    return has_objects(kg) ? object_at(kg, index)->id : 0;
}

/* Names a triangle or a strand in one word, which is never 0. Two share a key once in 2^31 pairs. */
INLINE uint32_t primitive_key(uint32_t object_id, uint32_t id) {
    return hash_pair(hash_word(object_id), id) | 1;
}

INLINE bool traversal_has_left(const KernelGlobals *kg, const Traversal *walk, uint32_t id) {
    return SKIPS_LEFT && primitive_key(object_id(kg, walk->object), id) == walk->ray.left;
}

INLINE bool traversal_is_blind_to(const KernelGlobals *kg, const Traversal *walk, uint32_t surface,
                                  Ref attributes) {
    return HAS(VISIBILITY) && surface_class(surface) == CLASS_GRAPH &&
           instance_of_triangle(kg, object_id(kg, walk->object), attributes)->flags & walk->ray.hidden_by;
}

INLINE bool wins_tie(const KernelGlobals *kg, const Traversal *walk, uint32_t id) {
    if (walk->hit.triangle == HIT_NOTHING)
        return false;
    if (has_objects(kg) && walk->object != walk->hit.object)
        return object_id(kg, walk->object) < object_id(kg, walk->hit.object);
    return id < ((GLOBAL const Triangle *)scene_at(kg, walk->hit.triangle))->id;
}

/* The corners are in the space of the tree that is being walked. */
INLINE bool camera_is_behind(const KernelGlobals *kg, const Traversal *walk, float3 a, float3 b, float3 c) {
    float3 eye = VECTOR(kg->scene->lens.position);
    if (has_objects(kg)) {
        GLOBAL const float4 *rows = (GLOBAL const float4 *)object_at(kg, walk->object);
        Basis turn = {rows[0].xyz, rows[1].xyz, rows[2].xyz};
        eye = to_basis(turn, eye) + FLOAT3(rows[0].w, rows[1].w, rows[2].w);
    }
    return dot3(cross3(b - a, c - a), eye - a) < 0.0f;
}

/* For what is left to chance where a ray meets a triangle. */
INLINE uint32_t triangle_seed(const KernelGlobals *kg, uint32_t ray_seed, uint32_t object, uint32_t id) {
    return hash_pair(hash_pair(ray_seed, object_id(kg, object)), id);
}

/* The colours that get through a surface, each by the chance that `clear` gives it. */
INLINE uint32_t passing_channels(float3 clear, uint32_t seed) {
    float u = unit_float(hash_word(seed));
    return (u < clear.x) | (u < clear.y) << 1 | (u < clear.z) << 2;
}

/* A shadow ray's walk is over once it has none left. */
INLINE void traversal_keep_channels(Traversal *walk, uint32_t channels) {
    walk->channels &= channels;
    if (!walk->channels)
        walk->nodes.y = walk->items.y = walk->depth = 0;
}

INLINE void traversal_note_hit(Traversal *walk, TriangleHit found, uint32_t index, uint32_t surface) {
    Hit hit = {found.t, found.barycentric, walk->triangles + 3 * index, HAS(OBJECTS) ? walk->object : 0,
               surface_class(surface)};
    walk->hit = hit;
}

/* A shadow ray has a hit only where it meets a graph that may be transparent. The caller settles that one. */
INLINE void traversal_test_triangle(const KernelGlobals *kg, Traversal *walk, uint32_t index, bool shadow) {
    GLOBAL const float4 *rows = (GLOBAL const float4 *)scene_at(kg, walk->triangles) + 3 * index;
    float4 a = rows[0], b = rows[1], c = rows[2];
    deform_corners(kg, walk->step_count, &a, &b, &c);
    float3 origin = walk->box_ray.origin;
    TriangleHit found;
    if (!triangle_intersect(walk->shear, a.xyz - origin, b.xyz - origin, c.xyz - origin, &found))
        return;
    uint32_t id = float_as_uint(a.w), surface = float_as_uint(b.w);
    if (SKIPS_LEFT && walk->ray.left) {
        if (traversal_has_left(kg, walk, id))
            return;
        found.t =
            distance_near_origin(found.t, walk->shear.along, a.xyz - origin, b.xyz - origin, c.xyz - origin);
    }
    if (!(found.t > walk->ray.start && found.t <= walk->ray.end) ||
        traversal_is_blind_to(kg, walk, surface, float_as_uint(c.w)))
        return;
    if (!shadow && walk->ray.kind == RAY_CAMERA) {
        if (surface & (found.front ? SURFACE_LAMP : SURFACE_LAMP | SURFACE_SIDES_MASK))
            return;
    } else if (shadow && surface & SURFACE_LAMP) {
        return;
    } else if ((surface & SURFACE_SIDES_MASK) >= SURFACE_CUTAWAY) {
        uint32_t sides = surface & SURFACE_SIDES_MASK;
        if (sides == SURFACE_CUTAWAY
                ? found.front && camera_is_behind(kg, walk, a.xyz, b.xyz, c.xyz)
                : shadow || sides == SURFACE_OUTLINE || !found.front || walk->ray.kind != RAY_SPECULAR)
            return;
    }
    if ((HAS(GRAPH_SHADOWS) || HAS(VOLUMES)) && shadow && surface & SURFACE_PANE &&
        surface_class(surface) == CLASS_GRAPH) {
        traversal_note_hit(walk, found, index, surface);
        return;
    }
    uint32_t passing = 0;
    if (HAS(TRANSPARENCY) && surface & (shadow ? SURFACE_CUTOUT | SURFACE_PANE : SURFACE_CUTOUT)) {
        SurfacePoint point = {surface, float_as_uint(c.w), found.barycentric};
        uint32_t seed = triangle_seed(kg, walk->ray.seed, walk->object, id);
        if (surface & SURFACE_CUTOUT && unit_float(seed) >= cutout_coverage(kg, point))
            return;
        if (shadow && surface & SURFACE_PANE) {
            float3 normal = normalize_or(cross3(b.xyz - a.xyz, c.xyz - a.xyz), FLOAT3(0.0f));
            float3 clear = pane_transmittance(kg, point, fabs(dot3(normal, normalize3(walk->shear.along))));
            passing = passing_channels(clear, seed);
        }
    }
    if (shadow) {
        traversal_keep_channels(walk, passing);
    } else if (found.t < walk->ray.end || wins_tie(kg, walk, id)) {
        traversal_note_hit(walk, found, index, surface);
        walk->ray.end = found.t;
    }
}

/* Likewise for a curve. A strand is left to chance as a whole, so a ray that meets it twice is dimmed once.
 */
INLINE void traversal_test_curve(const KernelGlobals *kg, Traversal *walk, uint32_t index, bool shadow) {
    Ref strands = walk->triangles - TREE_OF_CURVES;
    GLOBAL const float4 *rows = scene_at(kg, strands);
    uint2 words = *((GLOBAL const uint2 *)rows - 1 - index);
    CurveItem item = {words.x, words.y};
    CurveRay ray = {walk->box_ray.origin, walk->shear, walk->ray.start, walk->ray.end};
    CurveHit found;
    if (!curve_item_intersect(ray, rows, item, &found))
        return;
    uint32_t number = item.stretch & ITEM_STRAND_MASK, id = number | STRAND_ID;
    GLOBAL const Strand *strand = (GLOBAL const Strand *)rows + number;
    if (traversal_has_left(kg, walk, id))
        return;
    uint32_t surface = strand->surface,
             segment = (item.segment & ITEM_ROW_MASK) - 3 * number - strand->points;
    if (traversal_is_blind_to(kg, walk, surface, strand->attributes) ||
        (surface & SURFACE_LAMP && (shadow || walk->ray.kind == RAY_CAMERA)))
        return;
    Hit hit = {found.t, FLOAT2((float)segment + found.u, found.across), strands + 3 * number, walk->object,
               surface_class(surface)};
    if (HAS(TRANSPARENCY) && surface & SURFACE_CUTOUT &&
        unit_float(triangle_seed(kg, walk->ray.seed, walk->object, id)) >=
            cutout_coverage(kg, strand_surface_point(strand, hit.barycentric.x)))
        return;
    if (HAS(GRAPH_SHADOWS) && shadow && surface & SURFACE_PANE) {
        walk->hit = hit;
    } else if (shadow) {
        traversal_keep_channels(walk, 0);
    } else if (found.t < walk->ray.end || wins_tie(kg, walk, id)) {
        walk->hit = hit;
        walk->ray.end = found.t;
    }
}

/* Takes one item that waits. `shadow` repeats the ray's kind as a constant. */
INLINE void traversal_visit_item(const KernelGlobals *kg, Traversal *walk, uint2 *stack, bool shadow) {
    uint32_t bit = highest_bit(walk->items.y), index = walk->items.x + bit;
    walk->items.y ^= 1u << bit;
    if (has_objects(kg) && walk->object == NO_INDEX)
        traversal_enter_object(kg, walk, stack, index);
    else if (traversal_is_in_curves(walk))
        traversal_test_curve(kg, walk, index, shadow);
    else
        traversal_test_triangle(kg, walk, index, shadow);
}

/* Sees that a node or an item waits, or returns false: the walk is over. */
INLINE bool traversal_resume(const KernelGlobals *kg, Traversal *walk, const uint2 *stack) {
    if (traversal_has_items(walk) || traversal_has_nodes(walk))
        return true;
    if (!walk->depth)
        return false;
    if (HAS(OBJECTS) && walk->object != NO_INDEX && walk->depth == walk->object_depth) {
        /* The world has no triangles, and a ray that goes straight into the next object needs no boxes. */
        if (stack[walk->depth - 1].y > ITEM_HITS)
            walk->box_ray = box_ray(walk->ray.origin, walk->ray.direction);
        walk->tree = kg->scene->nodes;
        walk->triangles = 0;
        walk->object = NO_INDEX;
    }
    uint2 entry = stack[--walk->depth];
    if (HAS(OBJECTS) && entry.y <= ITEM_HITS)
        walk->items = entry;
    else
        walk->nodes = entry;
    return true;
}

/* The whole walk at once. */
INLINE void traverse(const KernelGlobals *kg, Traversal *walk, Ray ray, bool shadow) {
    TraversalStack stack;
    traversal_begin(kg, walk, ray);
    do {
        if (!traversal_has_items(walk))
            traversal_visit_node(kg, walk, stack);
        while (traversal_has_items(walk))
            traversal_visit_item(kg, walk, stack, shadow);
    } while (traversal_resume(kg, walk, stack));
}
