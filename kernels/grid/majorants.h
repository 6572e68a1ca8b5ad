/* The cells of majorants along a ray. A walk keeps nothing but its distance, so it can stop and go on in a
 * later round, and cross several media at once. worker/render/grid/majorants.h says what the bounds promise.
 */
#pragma once

#include "kernels/grid/layout.h"
#include "kernels/maths.h"

/* What holds from the distance that was asked about until `end`, which is greater. */
typedef struct MajorantSpan {
    float end;
    float low, high, emission;
} MajorantSpan;

/* The ray along one axis, in cells. */
typedef struct MajorantAxis {
    float cell; /* from -1, before the first, to the number of cells, past the last */
    float exit; /* the distance at which the ray leaves it */
    bool is_inside;
} MajorantAxis;

INLINE float majorant_exit(float origin, float direction, float cell, float size) {
    bool never_returns = direction > 0.0f ? cell >= size : cell < 0.0f;
    if (never_returns || fabs(direction) < 1e-30f)
        return FAR;
    return minf((cell + (direction > 0.0f ? 1.0f : 0.0f) - origin) * reciprocal(direction), FAR);
}

/* Where the last span ended, rounding may leave the ray in the cell that it has just left. That cell's exit
 * then comes out as the very same distance, which tells it to step on. */
INLINE MajorantAxis majorant_axis(GLOBAL const Majorants *majorants, uint32_t axis, float origin,
                                  float direction, float t) {
    float size = (float)majorants->size[axis];
    origin = (origin - majorants->corner[axis]) * majorants->scale[axis];
    direction *= majorants->scale[axis];
    float cell = clampf(fast_floor(origin + direction * t), -1.0f, size);
    if (majorant_exit(origin, direction, cell, size) <= t)
        cell += direction > 0.0f ? 1.0f : -1.0f;
    MajorantAxis along = {cell, majorant_exit(origin, direction, cell, size), cell >= 0.0f && cell < size};
    return along;
}

/* The ray is in the space of the majorants' box, and `t`, which is not negative, counts lengths of
 * `direction`. Outside the box all bounds are 0. */
INLINE MajorantSpan majorant_span(GLOBAL const Majorants *majorants, float3 origin, float3 direction,
                                  float t) {
    MajorantAxis x = majorant_axis(majorants, 0, origin.x, direction.x, t),
                 y = majorant_axis(majorants, 1, origin.y, direction.y, t),
                 z = majorant_axis(majorants, 2, origin.z, direction.z, t);
    MajorantSpan span = {0.0f, 0.0f, 0.0f, 0.0f};
    if (x.is_inside && y.is_inside && z.is_inside) {
        uint32_t index = ((uint32_t)x.cell * majorants->size[1] + (uint32_t)y.cell) * majorants->size[2] +
                         (uint32_t)z.cell;
        float4 cell = ((GLOBAL const float4 *)(majorants + 1))[index];
        MajorantSpan inside = {minf(x.exit, minf(y.exit, z.exit)), cell.x, cell.y, cell.z};
        span = inside;
    } else {
        span.end = max_component(
            FLOAT3(x.is_inside ? 0.0f : x.exit, y.is_inside ? 0.0f : y.exit, z.is_inside ? 0.0f : z.exit));
    }
    /* Far from the ray's origin a cell may be narrower than the step from one float to the next. */
    span.end = maxf(span.end, t * (1.0f + 0x1p-22f) + 1e-30f);
    return span;
}
