/* Points in one to four dimensions, and the cells of the integer lattice around them. A point is a float4
 * whose components beyond its dimensions are 0, so that one piece of code serves every dimension. */
#pragma once

#include "kernels/maths.h"

/* The rows list 3D, 4D, 1D and 2D in that order, since the first choice is the default. */
INLINE uint32_t dimensions_of(uint32_t choice) {
    return (choice + 2) % 4 + 1;
}

INLINE float4 keep_dimensions(float4 v, uint32_t dimensions) {
    return FLOAT4(v.x, dimensions > 1 ? v.y : 0.0f, dimensions > 2 ? v.z : 0.0f, dimensions > 3 ? v.w : 0.0f);
}

/* From a node's Vector and W. In one dimension, the point is W. */
INLINE float4 texture_point(float3 vector, float w, uint32_t dimensions) {
    return keep_dimensions(FLOAT4(dimensions == 1 ? w : vector.x, vector.y, vector.z, w), dimensions);
}

INLINE float4 with_component(float4 v, uint32_t axis, float value) {
    return FLOAT4(axis == 0 ? value : v.x, axis == 1 ? value : v.y, axis == 2 ? value : v.z,
                  axis == 3 ? value : v.w);
}

INLINE float squared_length4(float4 v) {
    return v.x * v.x + v.y * v.y + v.z * v.z + v.w * v.w;
}

INLINE float largest_magnitude(float4 v) {
    return maxf(maxf(fabs(v.x), fabs(v.y)), maxf(fabs(v.z), fabs(v.w)));
}

/* A cell is named by its lowest corner. */
INLINE float4 cell_of(float4 p) {
    return FLOAT4(fast_floor(p.x), fast_floor(p.y), fast_floor(p.z), fast_floor(p.w));
}

/* A whole number in two's complement. The limits are the floats at the ends of an int's range. */
INLINE uint32_t whole_word(float whole) {
    return (uint32_t)(int)clampf(whole, -0x1p31f, 0x1.fffffep30f);
}

INLINE uint4 cell_words(float4 cell) {
    return UINT4(whole_word(cell.x), whole_word(cell.y), whole_word(cell.z), whole_word(cell.w));
}

/* Goes through the cells that lie within `reach` steps of one along each axis, with x changing fastest:
 *
 *     for (Neighbours n = neighbours_within(1.0f, 3); !n.done; neighbours_next(&n)) */
typedef struct Neighbours {
    float4 step, last;
    bool done;
} Neighbours;

INLINE Neighbours neighbours_within(float reach, uint32_t dimensions) {
    float4 last = keep_dimensions(FLOAT4(reach), dimensions);
    Neighbours neighbours = {0.0f - last, last, false};
    return neighbours;
}

/* One wheel of an odometer. If it goes round, the next is to turn. */
INLINE float turn_wheel(float step, float last, bool *turns) {
    if (!*turns)
        return step;
    *turns = step >= last;
    return *turns ? 0.0f - last : step + 1.0f;
}

INLINE void neighbours_next(Neighbours *n) {
    bool turns = true;
    n->step.x = turn_wheel(n->step.x, n->last.x, &turns);
    n->step.y = turn_wheel(n->step.y, n->last.y, &turns);
    n->step.z = turn_wheel(n->step.z, n->last.z, &turns);
    n->step.w = turn_wheel(n->step.w, n->last.w, &turns);
    n->done = turns;
}
