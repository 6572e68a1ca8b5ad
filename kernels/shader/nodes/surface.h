/* The output of a material, and the closures that are not BSDFs. */
#pragma once

#include "kernels/shader/nodes/normals.h"
#include "kernels/shader/nodes/undisplace.h"

/* The compiler puts it first in a program, and only where a displacement is linked. */
NODE_FUNCTION(material_output) {
    float3 normal = point->normal;
    float2 rise = FLOAT2(dot3(in->displacement_x - in->displacement, normal),
                         dot3(in->displacement_y - in->displacement, normal));
    if (HAS(DISPLACEMENT) && point->displaced) {
        normal = undisplaced_bumped_normal(point, rise, in->filter_width, in->undisplaced_x - in->undisplaced,
                                           in->undisplaced_y - in->undisplaced);
        point->position += in->undisplaced;
    } else {
        normal = bumped_normal(point, normal, rise, in->filter_width);
    }
    point->normal = point->closures.point.normal = normal;
    point->displaced = true;
}

/* Where `whole` is 0, the nodes that give `fac` have been skipped and it may be anything. */
NODE_FUNCTION(closure_weight) {
    float share = in->complement ? 1.0f - saturate(in->fac) : saturate(in->fac);
    out->value = in->whole == 0.0f ? in->total : in->total + in->whole * share;
}

/* A graph's arithmetic may overflow, and Cycles shows no light for that. */
INLINE float finite_or_zero(float x) {
    return fabs(x) < FAR ? x : 0.0f;
}

INLINE void add_emission(ShaderPoint *point, float3 light) {
    point->closures.emission +=
        FLOAT3(finite_or_zero(light.x), finite_or_zero(light.y), finite_or_zero(light.z));
}

NODE_FUNCTION(emission) {
    add_emission(point, in->color * (in->strength * in->weight));
}

NODE_FUNCTION(transparent_bsdf) {
    point->closures.transparent += in->color * in->weight;
}

NODE_FUNCTION(holdout) {
    point->holdout += in->weight;
}
