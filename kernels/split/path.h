/* A path and its shadow ray, as the stages hold them and as they lie in the state buffer between stages.
 * Nothing in a path depends on its slot. */
#pragma once

#include "kernels/bvh/traversal.h"
#include "kernels/split/lineage.h"
#include "kernels/volume/stack.h"

/* Path.flags */
enum {
    PATH_BOUNCE_MASK = 0xff,
    PATH_PASS_SHIFT = 8, /* counts the panes, lamps and transparent graphs that it has gone through */
    PATH_PASS_UNIT = 1 << PATH_PASS_SHIFT,
    PATH_PASS_MASK = 0x3f * PATH_PASS_UNIT,
    PATH_ROUGH = 1 << 14,    /* it has scattered off a rough lobe */
    PATH_INDIRECT = 1 << 15, /* and again since */
    PATH_DIFFUSE_SHIFT = 16, /* a byte that counts its diffuse reflections */
    PATH_GLOSSY_SHIFT = 24,  /* and one for its other reflections; the other bounces were transmissions */
};

/* Path.volume_counts: of the segments along its ray, and above that of its bounces in media. */
enum { VOLUME_SEGMENT_MASK = 0xff, VOLUME_BOUNCE_UNIT = VOLUME_SEGMENT_MASK + 1 };

/* Path.address: a pixel of a film, how the path counts there, and the stage that it goes to next. */
enum {
    ADDRESS_PIXEL_MASK = (1 << 20) - 1, /* the largest chunk has 2^20 pixels */
    ADDRESS_FILM_SHIFT = 20,
    ADDRESS_ODD = 1 << 21,           /* of the two halves whose difference measures the noise */
    ADDRESS_CLEAR = 1 << 22,         /* it shows a transparent backdrop, and its red holds its alpha */
    ADDRESS_CAUGHT = 1 << 23,        /* it has met a shadow catcher */
    ADDRESS_ONLY_CATCHERS = 1 << 24, /* and since then meets no other object */
    ADDRESS_STAGE_SHIFT = 26,        /* only kernels/split/flow.h reads and writes the stage */
    ADDRESS_STAGE_MASK = 0x1f << ADDRESS_STAGE_SHIFT,
};

/* Path.pdf of a ray off a mirror or smooth glass, and of one from the camera. Light sampling finds neither.
 */
#define PDF_DELTA 0.0f
#define PDF_CAMERA (-1.0f)

/* Only programs with FEATURE_PASSES store this. kernels/split/passes.h explains it, and it starts as 0. */
typedef struct PassState {
    uint32_t sampled_shares, scattered_shares; /* of the first surface's shadow ray, and of its bounce */
    uint32_t guide_loss;                       /* the shares of the denoiser's guides that are spent */
    uint32_t flags;
} PassState;

typedef struct Path {
    float3 origin, direction;
    float start; /* the distance along the ray at which hits begin to count */
    float pdf;   /* of its direction, over solid angle */
    float3 throughput, radiance;
    uint32_t flags, address;
    Sequence sequence;
    uint32_t last_normal; /* packed; with `origin`, the Receiver that sampled the lights */
    uint32_t medium;      /* the surface word of the volume that it is in, or NO_INDEX */
    Lineage lineage;
    float time;
    uint32_t left;       /* as Ray has it */
    uint4 walk;          /* for subsurface.h, or the hit that it remembers */
    VolumeStack volumes; /* only programs with FEATURE_VOLUMES store these two */
    uint32_t volume_counts;
    PassState passes;
} Path;

typedef struct ShadowRay {
    float3 origin, direction;
    float length;
    uint32_t seed;
    float3 light;  /* for the path, if nothing is in the way */
    bool inverted; /* or only if something is */
    bool is_cast;  /* until a stage sets this, the rest means nothing */
    /* Only programs with FEATURE_GRAPHS store these. */
    uint32_t path_flags;
    uint32_t emitter;   /* whose graph has yet to give the light at that place on it, or NO_INDEX */
    float2 barycentric; /* for a lamp or the world, x is the TRACED_ bits of a path that has found it, or 0 */
    bool only_catchers; /* may block it */
    uint32_t left;      /* as Ray has it */
    uint32_t shadow_set; /* of its emitter, as kernels/light/links.h has it */
    VolumeStack volumes;
} ShadowRay;

#define SHADOW_INVERTED 0x80000000u
#define SHADOW_ONLY_CATCHERS (HAS(GRAPHS) ? 0x40000000u : 0u)
#define SHADOW_SET_SHIFT 25
#define SHADOW_SET_BITS (HAS(GRAPHS) ? (uint32_t)LINK_SET_MASK << SHADOW_SET_SHIFT : 0u)

INLINE uint32_t path_bounces(const Path *path) {
    return path->flags & PATH_BOUNCE_MASK;
}
INLINE uint32_t passes_in(uint32_t path_flags) {
    return (path_flags & PATH_PASS_MASK) >> PATH_PASS_SHIFT;
}
/* Whether it has used up its bounces, of any kind, so that its ray may only gather emission. */
INLINE bool path_is_spent(const KernelGlobals *kg, const Path *path) {
    const SceneData *scene = kg->scene;
    uint32_t all = path_bounces(path), diffuse = path->flags >> PATH_DIFFUSE_SHIFT & PATH_BOUNCE_MASK,
             glossy = path->flags >> PATH_GLOSSY_SHIFT;
    uint32_t in_media = HAS(VOLUMES) ? path->volume_counts / VOLUME_BOUNCE_UNIT : 0;
    return (all > scene->bounces) | (diffuse > scene->diffuse_bounces) | (glossy > scene->glossy_bounces) |
           (all - diffuse - glossy - in_media > scene->transmission_bounces) |
           (in_media > scene->graphs.volumes.bounces);
}
/* Whether it is still the camera's own ray, which a graph's transparency leaves it and a pane does not. */
INLINE bool path_is_unscattered(const Path *path) {
    return HAS(GRAPHS) ? (path->lineage.kind & TRACED_CAMERA) != 0
                       : !(path->flags & (PATH_BOUNCE_MASK | PATH_PASS_MASK));
}

INLINE bool path_is_under_surface(const Path *path) {
    return HAS(SUBSURFACE) && path->lineage.kind & TRACED_SUBSURFACE;
}

/* For a path that is to meet its hit in the next round. That spares it the search. */
INLINE void path_remember_hit(Path *path, Hit hit) {
    path->start = hit.t;
    path->walk = UINT4(float_as_uint(hit.barycentric.x), float_as_uint(hit.barycentric.y), hit.triangle,
                       hit.object * CLASS_COUNT + hit.shade_class);
    path->lineage.kind |= TRACED_ALREADY;
}

INLINE bool path_remembers_hit(const Path *path) {
    return HAS(VOLUMES) && path->lineage.kind & TRACED_ALREADY;
}

INLINE Hit path_remembered_hit(const Path *path) {
    uint4 walk = path->walk;
    Hit hit = {path->start, FLOAT2(uint_as_float(walk.x), uint_as_float(walk.y)), walk.z,
               walk.w / CLASS_COUNT, walk.w % CLASS_COUNT};
    return hit;
}

INLINE bool path_is_caught(const Path *path) {
    return HAS(GRAPHS) && path->address & ADDRESS_CAUGHT;
}

/* Whether a transparent film, and holdouts, show along its ray. */
INLINE bool path_sees_backdrop(const Path *path) {
    return !path_is_caught(path) &&
           (path_is_unscattered(path) || (HAS(GRAPHS) && path->lineage.kind & TRACED_TO_BACKDROP));
}

INLINE float2 path_random(const Path *path, uint32_t pair) {
    return sequence_pair(path->sequence,
                         PAIR_FIRST_VERTEX +
                             (path->flags & (PATH_BOUNCE_MASK | PATH_PASS_MASK)) * PAIRS_PER_VERTEX + pair);
}

INLINE void path_store_result(Bank bank, uint32_t slot, const Path *path) {
    bank.radiance[slot] = FLOAT4(path->radiance, uint_as_float(path->address));
    if (HAS(PASSES))
        bank.passes[slot] = UINT4(path->passes.sampled_shares, path->passes.scattered_shares,
                                  path->passes.guide_loss, path->passes.flags);
    if (HAS(MOTION))
        bank.time[slot] = path->time; /* which its shadow ray needs, even if it has ended */
}

INLINE float path_time(Bank bank, uint32_t slot) {
    return HAS(MOTION) ? bank.time[slot] : 0.0f;
}

INLINE void path_store(Bank bank, uint32_t slot, const Path *path) {
    bank.origin[slot] = FLOAT4(path->origin, path->start);
    bank.direction[slot] = FLOAT4(path->direction, path->pdf);
    bank.throughput[slot] = FLOAT4(path->throughput, uint_as_float(path->flags));
    bank.history[slot] = UINT4(path->sequence.seed, path->sequence.sample, path->last_normal, path->medium);
    if (HAS(GRAPHS))
        bank.lineage[slot] = FLOAT4(path->lineage.width, path->lineage.spread, path->lineage.min_pdf,
                                    uint_as_float(path->lineage.kind));
    if (SKIPS_LEFT)
        bank.left[slot] = path->left;
    if (path_is_under_surface(path) || path_remembers_hit(path))
        bank.walk[slot] = path->walk;
    if (HAS(VOLUMES))
        bank.volumes[slot] = UINT4(path->volumes.x, path->volumes.y, path->volumes.z,
                                   path->volumes.w | path->volume_counts << VOLUME_NAME_BITS);
    path_store_result(bank, slot, path);
}

/* The compiler drops the loads of what a stage does not use. */
INLINE Path path_load(Bank bank, uint32_t slot) {
    float4 origin = bank.origin[slot], direction = bank.direction[slot];
    float4 throughput = bank.throughput[slot], radiance = bank.radiance[slot];
    uint4 history = bank.history[slot];
    float4 lineage = HAS(GRAPHS) ? bank.lineage[slot] : FLOAT4(0.0f);
    Path path = {origin.xyz,
                 direction.xyz,
                 origin.w,
                 direction.w,
                 throughput.xyz,
                 radiance.xyz,
                 float_as_uint(throughput.w),
                 float_as_uint(radiance.w),
                 {history.x, history.y},
                 history.z,
                 history.w,
                 {lineage.x, lineage.y, lineage.z, float_as_uint(lineage.w)},
                 path_time(bank, slot)};
    path.left = SKIPS_LEFT ? bank.left[slot] : 0;
    if (path_is_under_surface(&path) || path_remembers_hit(&path))
        path.walk = bank.walk[slot];
    if (HAS(VOLUMES)) {
        path.volumes = bank.volumes[slot];
        path.volume_counts = path.volumes.w >> VOLUME_NAME_BITS;
        path.volumes.w &= MAX_VOLUMES;
    }
    uint4 words = HAS(PASSES) ? bank.passes[slot] : UINT4(0);
    PassState passes = {words.x, words.y, words.z, words.w};
    path.passes = passes;
    return path;
}

/* `stage` is the shading stage that takes it. */
INLINE void hit_store(const KernelGlobals *kg, uint32_t slot, Hit hit, Stage stage) {
    kg->hit[slot] = FLOAT4(hit.t, hit.barycentric, uint_as_float(hit.triangle));
    kg->hit_owner[slot] =
        (hit.object * CLASS_COUNT + hit.shade_class) * SHADING_STAGE_COUNT + (stage - FIRST_SHADING_STAGE);
}

INLINE Stage hit_stage(const KernelGlobals *kg, uint32_t slot) {
    return (Stage)(FIRST_SHADING_STAGE + kg->hit_owner[slot] % SHADING_STAGE_COUNT);
}

INLINE Hit hit_load(const KernelGlobals *kg, uint32_t slot) {
    float4 place = kg->hit[slot];
    uint32_t owner = kg->hit_owner[slot] / SHADING_STAGE_COUNT;
    Hit hit = {place.x, place.yz, float_as_uint(place.w), owner / CLASS_COUNT, owner % CLASS_COUNT};
    return hit;
}

/* `path_slot` is in the next bank. */
INLINE void shadow_store(const KernelGlobals *kg, uint32_t slot, const ShadowRay *shadow,
                         uint32_t path_slot) {
    kg->shadow_origin[slot] = FLOAT4(shadow->origin, shadow->length);
    kg->shadow_direction[slot] = FLOAT4(shadow->direction, uint_as_float(shadow->seed));
    kg->shadow_light[slot] = FLOAT4(
        shadow->light, uint_as_float(path_slot | (shadow->inverted ? SHADOW_INVERTED : 0) |
                                     (HAS(GRAPHS) && shadow->only_catchers ? SHADOW_ONLY_CATCHERS : 0) |
                                     (HAS(LIGHT_LINKS) ? shadow->shadow_set << SHADOW_SET_SHIFT : 0)));
    if (HAS(GRAPHS))
        kg->shadow_source[slot] = UINT4(shadow->emitter, float_as_uint(shadow->barycentric.x),
                                        float_as_uint(shadow->barycentric.y), shadow->path_flags);
    if (SKIPS_LEFT)
        kg->shadow_left[slot] = shadow->left;
    if (HAS(VOLUMES))
        kg->shadow_volumes[slot] = shadow->volumes;
}

/* Replaces the light of a stored ray. One that is left with none need not be traced, and so loses its length.
 */
INLINE void shadow_store_light(const KernelGlobals *kg, uint32_t slot, float3 light) {
    kg->shadow_light[slot] = FLOAT4(light, kg->shadow_light[slot].w);
    if (max_component(fabs(light)) == 0.0f)
        kg->shadow_origin[slot].w = 0.0f;
}

INLINE ShadowRay shadow_load(const KernelGlobals *kg, uint32_t slot, uint32_t *path_slot) {
    float4 origin = kg->shadow_origin[slot], direction = kg->shadow_direction[slot],
           light = kg->shadow_light[slot];
    uint4 source = HAS(GRAPHS) ? kg->shadow_source[slot] : UINT4(0);
    ShadowRay shadow = {origin.xyz,
                        direction.xyz,
                        origin.w,
                        float_as_uint(direction.w),
                        light.xyz,
                        float_as_uint(light.w) >= SHADOW_INVERTED,
                        true,
                        source.w,
                        source.x,
                        FLOAT2(uint_as_float(source.y), uint_as_float(source.z)),
                        (float_as_uint(light.w) & SHADOW_ONLY_CATCHERS) != 0};
    shadow.left = SKIPS_LEFT ? kg->shadow_left[slot] : 0;
    shadow.shadow_set = (float_as_uint(light.w) & SHADOW_SET_BITS) >> SHADOW_SET_SHIFT;
    *path_slot = float_as_uint(light.w) & ~(SHADOW_INVERTED | SHADOW_ONLY_CATCHERS | SHADOW_SET_BITS);
    if (HAS(VOLUMES))
        shadow.volumes = kg->shadow_volumes[slot];
    return shadow;
}
