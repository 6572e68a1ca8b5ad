/* A stretch of a ray that crosses no boundary, and the media along it. */
#pragma once

#include "kernels/split/path.h"
#include "kernels/volume/medium.h"

/* It stands for an endless ray. Its square still fits a float, and no medium that shows is thinner than its
 * reciprocal. */
#define MAX_SEGMENT 1e12f

typedef struct Segment {
    float3 origin, direction; /* a unit vector */
    float start, end;
    VolumeStack volumes;
    uint32_t kind, flags; /* as a ShaderRay has them */
} Segment;

INLINE float3 segment_point(const Segment *segment, float t) {
    return segment->origin + segment->direction * t;
}

/* Of the volumes whose media are the same everywhere. */
INLINE Medium uniform_medium(const KernelGlobals *kg, VolumeStack volumes, float u) {
    Medium medium = medium_empty(u);
    for (uint32_t name; (name = volumes_pop(&volumes));)
        medium_add_uniform(&medium, volume_named(kg, name));
    return medium;
}
