/* From a light sample to a shadow ray (next event estimation). Each function returns whether there is one to
 * cast. */
#pragma once

#include "kernels/material/bsdf.h"
#include "kernels/split/film.h"
#include "kernels/split/gather.h"
#include "kernels/split/ground.h"

/* Returns false where the ground is in the way. */
INLINE bool shadow_aim(const KernelGlobals *kg, const Path *path, const Vertex *vertex,
                       const LightSample *sample, ShadowRay *shadow) {
    shadow->origin = vertex_exit(vertex, sample->direction);
    shadow->left = vertex->left;
    shadow->direction = sample->direction;
    shadow->length = FAR;
    if (sample->kind >= LIGHT_POINT) {
        shadow->direction = sample->target - shadow->origin;
        shadow->length = 1.0f - 0x1p-20f; /* short of the target by more than the rounding of a distance */
    }
    GLOBAL const Lamp *lamp = sampled_lamp(kg, sample);
    if (lamp && lamp->flags & LAMP_SHADOWLESS)
        shadow->length = 0.0f;
    shadow->seed =
        HAS(TRANSPARENCY) || HAS(VOLUMES)
            ? sequence_hash(path->sequence, 2 * (path->flags & (PATH_BOUNCE_MASK | PATH_PASS_MASK)) + 1)
            : 0;
    shadow->shadow_set = SHADOW_SET_OF(sample->links);
    shadow->inverted = false;
    shadow->only_catchers = (path->address & ADDRESS_ONLY_CATCHERS) != 0;
    shadow->path_flags = path->flags;
    shadow->volumes = path->volumes;
    shadow->emitter = sample->varies ? sample->emitter : NO_INDEX;
    shadow->barycentric = sample->barycentric;
    return ground_distance(kg, shadow->origin, shadow->direction) >= shadow->length;
}

/* Whether the geometric normal puts a direction on the side that the shading normal does. Where it does not,
 * light would leak through the surface. */
INLINE bool sides_agree(const Vertex *vertex, float3 direction, bool transmits) {
    return (dot3(direction, vertex->face_normal) < 0.0f) == transmits;
}

/* `value` is the BSDF times the cosine toward the light, and its pdf. */
INLINE bool cast_to_light(const KernelGlobals *kg, const Path *path, const Vertex *vertex, float4 value,
                          const LightSample *sample, ShadowRay *shadow) {
    GLOBAL const Lamp *lamp = sampled_lamp(kg, sample);
    if (lamp && path_bounces(path) > lamp->max_bounces)
        return false;
    float weight = sample->pdf > 0.0f ? mis_weight(sample->pdf, value.w) : 1.0f;
    shadow->light = path->throughput * value.xyz * sample->light * weight;
    /* Media may yet dim it, and the clamp comes after them. */
    bool is_final = !HAS(VOLUMES) || (lamp && lamp->flags & LAMP_SHADOWLESS);
    if (!sample->varies && is_final)
        shadow->light = clamp_direct_light(kg, shadow->light, path->flags);
    return max_component(shadow->light) > 0.0f && shadow_aim(kg, path, vertex, sample, shadow);
}

INLINE bool connect_to_light(const KernelGlobals *kg, const Path *path, const Vertex *vertex,
                             const Bsdf *bsdf, const LightSample *sample, ShadowRay *shadow) {
    bool transmits = bsdf_transmits(bsdf) && dot3(sample->direction, bsdf->basis.z) < 0.0f;
    /* The lobes of a standard surface are not told apart. */
    return !(sample_hidden_from(kg, sample) & HIDDEN_FROM_DIFFUSE) &&
           sides_agree(vertex, sample->direction, transmits) &&
           cast_to_light(kg, path, vertex, bsdf_evaluate(bsdf, sample->direction), sample, shadow);
}

/* The camera's ray has met the ground: the path takes what lies behind it, less the shadow there. */
INLINE bool catch_shadow(const KernelGlobals *kg, Path *path, const Vertex *vertex, const LightSample *sample,
                         ShadowRay *shadow) {
    gather_sky(kg, path, 0);
    film_add_shadow_share(kg, path, sample->kind == LIGHT_NONE ? 0.0f : sample->light.x);
    if (sample->kind == LIGHT_NONE || !shadow_aim(kg, path, vertex, sample, shadow))
        return false;
    shadow->light = sample->light * (path->address & ADDRESS_CLEAR ? FLOAT3(1.0f) : -path->radiance);
    shadow->inverted = true;
    shadow->emitter = NO_INDEX;
    return true;
}
