/* A coarse mesh that is shaded as smooth would shadow itself in steps where the light grazes it. These are
 * Cycles' two remedies. `toward` is the direction of the light, in the graph's axes. */
#pragma once

#include "kernels/shader/triangle.h"

/* Geometry Offset: below a cosine, the shadow ray starts from the surface that the normals describe. */
INLINE float3 terminator_offset(const ShaderPoint *point, float3 toward) {
    float limit = point->instance->terminator_cosine;
    if (!point_is_smooth(point) || limit <= 0.0f)
        return FLOAT3(0.0f);
    float smooth = dot3(point->normal, toward) * reciprocal(limit),
          flat = dot3(point->face_normal, toward) * reciprocal(limit);
    float share = saturate(2.0f - minf(smooth, 1.0f) - flat);
    return smooth > 0.0f && share > 0.0f ? smooth_surface_offset(point) * share : FLOAT3(0.0f);
}

/* Shading Offset: the light's angle counts so many times over in its cosine, which fades it before the steps
 * begin. This gives the factor on the BSDF. */
INLINE float terminator_shading(const ShaderPoint *point, float3 toward) {
    float frequency = point->instance->terminator_frequency;
    if (frequency <= 1.0f)
        return 1.0f;
    float cosine = dot3(closures_normal(&point->closures), toward);
    if (cosine <= 0.0f)
        return 1.0f;
    float turns = fast_atan2(sine_from_cosine(cosine), cosine) * frequency * (0.5f / PI);
    return maxf(circle_point(turns).x, 0.0f) * reciprocal(cosine);
}
