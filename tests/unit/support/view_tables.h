/* Packed view tables, made as common/image/view_table.h describes. */
#pragma once

#include <math.h>
#include <string.h>
#include <zlib.h>

#include "common/image/view_table.h"

/* Eight stops up to 1, with cubes of these sizes. */
static inline ViewGrid eight_stop_grid(uint32_t look_size, uint32_t view_size) {
    return (ViewGrid){{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, -8, 0, {look_size, view_size}};
}

static inline void take_differences(uint16_t *values, size_t count, size_t distance) {
    for (size_t i = count; i-- > distance;)
        values[i] -= values[i - distance];
}

/* A cube that gives each channel the value of the next: red shows green, green blue and blue red. */
static inline uint16_t *put_turning_cube(uint16_t *values, size_t size) {
    size_t count = size * size * size, strides[3] = {size, 1, size * size};
    for (size_t i = 0; i < 3 * count; i++)
        values[i] =
            (uint16_t)lround(65535.0 * (double)(i / strides[i / count] % size) / fmax((double)size - 1, 1));
    take_differences(values, 3 * count, 1);
    take_differences(values, 3 * count, size);
    take_differences(values, 3 * count, size * size);
    return values + 3 * count;
}

/* Its cubes turn the channels, and its curves show each place as it is. Free its data. */
static inline Bytes packed_view_table(ViewGrid grid) {
    size_t count = (size_t)3 * VIEW_CURVE_KNOTS, header = sizeof grid + sizeof(Display);
    for (int i = 0; i < VIEW_CUBES; i++)
        count += (size_t)3 * grid.sizes[i] * grid.sizes[i] * grid.sizes[i];
    uint16_t *values = NEW_ARRAY(uint16_t, count), *end = values;
    for (int i = 0; i < 3 * VIEW_CURVE_KNOTS; i++)
        *end++ = (uint16_t)lround(65535.0 * (i % VIEW_CURVE_KNOTS) / (VIEW_CURVE_KNOTS - 1));
    take_differences(values, end - values, 1);
    for (int i = 0; i < VIEW_CUBES; i++)
        end = put_turning_cube(end, grid.sizes[i]);
    uLong size = compressBound(2 * count);
    uint8_t *packed = memory_new(1, header + size);
    memcpy(packed, &grid, sizeof grid);
    compress(packed + header, &size, (const Bytef *)values, 2 * count);
    free(values);
    return (Bytes){packed, header + size};
}
