/* Linear interpolation in the square tables of tables.h. `x` is the last index, and each place is clamped to
 * [0, 1]. */
#pragma once

#include "kernels/closure/tables.h"
#include "kernels/maths.h"

/* It stops just short of the last entry, so that each entry has a next one. */
INLINE float table_place(int side, float x) {
    return saturate(x) * ((float)side - 1.0001f);
}

INLINE float table_1d(GLOBAL const float *table, int side, float x) {
    float place = table_place(side, x);
    int column = (int)place;
    return lerp(table[column], table[column + 1], place - (float)column);
}

INLINE float table_2d(GLOBAL const float *table, int side, float x, float y) {
    float place = table_place(side, y);
    int row = (int)place, start = row * side;
    return lerp(table_1d(table + start, side, x), table_1d(table + start + side, side, x),
                place - (float)row);
}

INLINE float table_3d(GLOBAL const float *table, int side, float x, float y, float z) {
    float place = table_place(side, z);
    int layer = (int)place, start = layer * side * side, next = start + side * side;
    return lerp(table_2d(table + start, side, x, y), table_2d(table + next, side, x, y),
                place - (float)layer);
}

INLINE float table_index_of_ior(float ior) {
    return fast_sqrt(fabs(ior - 1.0f) * reciprocal(ior + 1.0f));
}
