#include "common/image/view_table.h"

#include <float.h>
#include <math.h>
#include <string.h>
#include <zlib.h>

#include "common/image/srgb.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the packed form is read as it lies");

/* Both are far beyond any real transform, and keep the arithmetic among normal floats. */
#define MAX_COEFFICIENT 1e3f
#define MAX_LOG2 100

static size_t cubed(size_t size) {
    return size * size * size;
}

static size_t node_count(const ViewGrid *grid) {
    return cubed(grid->sizes[0]) + cubed(grid->sizes[1]);
}

ViewTable *view_table_new(const ViewGrid *grid) {
    ViewTable *table = memory_new(1, sizeof *table + node_count(grid) * sizeof(ViewNode));
    table->grid = *grid;
    return table;
}

static bool grid_is_valid(const ViewGrid *grid) {
    for (int i = 0; i < 9; i++)
        if (!(fabsf(grid->matrix[i / 3][i % 3]) <= MAX_COEFFICIENT))
            return false;
    for (int i = 0; i < VIEW_CUBES; i++)
        if (grid->sizes[i] == 1 || grid->sizes[i] > VIEW_CUBE_MAX_SIZE)
            return false;
    return grid->min_log2 >= -MAX_LOG2 && grid->max_log2 >= grid->min_log2 + 1 && grid->max_log2 <= MAX_LOG2;
}

/* Fails unless the stream holds exactly `count` values, and nothing follows it. */
static bool inflate_values(Bytes stream, uint16_t *values, size_t count) {
    uLong consumed = stream.size, produced = count * sizeof *values;
    return uncompress2((Bytef *)values, &produced, stream.data, &consumed) == Z_OK &&
           consumed == stream.size && produced == count * sizeof *values;
}

static void undo_differences(uint16_t *values, size_t count, size_t distance) {
    for (size_t i = distance; i < count; i++)
        values[i] += values[i - distance];
}

static void read_cube(uint16_t *values, size_t size, ViewNode *nodes) {
    size_t count = cubed(size);
    undo_differences(values, 3 * count, 1);
    undo_differences(values, 3 * count, size);
    undo_differences(values, 3 * count, size * size);
    for (size_t i = 0; i < count; i++)
        nodes[i] = (ViewNode){values[i], values[count + i], values[2 * count + i]};
}

static ViewTable *table_from_values(const ViewGrid *grid, uint16_t *values) {
    ViewTable *table = view_table_new(grid);
    undo_differences(values, (size_t)3 * VIEW_CURVE_KNOTS, 1);
    for (int channel = 0; channel < 3; channel++)
        for (int knot = 0; knot < VIEW_CURVE_KNOTS; knot++)
            table->curves[channel][knot] = (float)srgb_to_linear((double)*values++ / UINT16_MAX);
    size_t first_count = cubed(grid->sizes[0]);
    read_cube(values, grid->sizes[0], table->nodes);
    read_cube(values + 3 * first_count, grid->sizes[1], table->nodes + first_count);
    return table;
}

ViewTable *view_table_unpack(Bytes packed, Error *error) {
    enum { HEADER_SIZE = sizeof(ViewGrid) + sizeof(Display) };
    ViewGrid grid;
    ViewTable *table = NULL;
    if (packed.size > HEADER_SIZE && grid_is_valid(memcpy(&grid, packed.data, sizeof grid))) {
        size_t count = 3 * (VIEW_CURVE_KNOTS + node_count(&grid));
        uint16_t *values = NEW_ARRAY(uint16_t, count);
        if (inflate_values((Bytes){packed.data + HEADER_SIZE, packed.size - HEADER_SIZE}, values, count)) {
            table = table_from_values(&grid, values);
            memcpy(&table->display, packed.data + sizeof grid, sizeof(Display));
        }
        free(values);
    }
    if (!table)
        error_set(error, ERROR_INPUT, "the table of a view transform is damaged");
    return table;
}

/* Of a positive, normal number, to within 1e-5. The exponent is taken so that the mantissa m lies between
 * sqrt(1/2) and sqrt(2), where three terms of the series for ln m = 2 atanh((m - 1) / (m + 1)) are enough. */
static inline Float4 fast_log2(Float4 value) {
    enum { MANTISSA_BITS = 23 };
    Int4 exponent = ((Int4)value - (Int4)float4_of((float)M_SQRT1_2)) >> MANTISSA_BITS;
    Float4 m = (Float4)((Int4)value - exponent * (1 << MANTISSA_BITS)), t = (m - 1) / (m + 1);
    return __builtin_convertvector(exponent, Float4) +
           (float)(2 / M_LN2) * t * (1 + t * t * (1.0f / 3 + t * t * (1.0f / 5)));
}

/* For a place from 0 to 1 among evenly spaced knots: the knot before it, and how far it is to the next. */
static inline Int4 locate(Float4 place, uint32_t knots, Float4 *fraction) {
    Float4 scaled = float4_clamp(place, 1) * (float)(knots - 1);
    Int4 before = __builtin_convertvector(float4_min(scaled, float4_of((float)(knots - 2))), Int4);
    *fraction = scaled - __builtin_convertvector(before, Float4);
    return before;
}

static inline Float4 node_value(const ViewNode *node) {
    return __builtin_convertvector(__builtin_convertvector(*node, Int4), Float4);
}

/* The step between nodes along the first axis whose fraction is `wanted`. */
static inline Int4 stride_of(const Float4 fraction[3], Float4 wanted, const int32_t strides[3]) {
    Int4 is_first = fraction[0] == wanted, is_second = ~is_first & (fraction[1] == wanted);
    return (is_first & strides[0]) | (is_second & strides[1]) | (~(is_first | is_second) & strides[2]);
}

/* Tetrahedral interpolation (Kasson, Nin, Plouffe and Hafner 1995) walks from a cell's lowest corner to its
 * highest, along the axes in the order of their fractions. Where two tie, the corner between has no weight.
 */
static inline void interpolate_cube(const ViewNode *nodes, int32_t size, Float4 colour[3]) {
    const int32_t strides[3] = {size * size, size, 1};
    Float4 fraction[3];
    Int4 lowest = {0};
    EACH(i, 3)
        lowest += locate(colour[i], size, &fraction[i]) * strides[i];
    Float4 lower = float4_min(fraction[0], fraction[1]), upper = float4_max(fraction[0], fraction[1]);
    Float4 min = float4_min(lower, fraction[2]), max = float4_max(upper, fraction[2]);
    Float4 median = float4_max(lower, float4_min(upper, fraction[2]));
    Int4 highest = lowest + (strides[0] + strides[1] + strides[2]);
    Int4 corners[4] = {lowest, lowest + stride_of(fraction, max, strides),
                       highest - stride_of(fraction, min, strides), highest};
    Float4 weights[4] = {1 - max, max - median, median - min, min}, sums[4] = {0};
    EACH(pixel, 4)
        EACH(corner, 4)
            sums[pixel] += weights[corner][pixel] * node_value(&nodes[corners[corner][pixel]]);
    EACH(i, 3)
        colour[i] = (Float4){sums[0][i], sums[1][i], sums[2][i], sums[3][i]} * (1.0f / UINT16_MAX);
}

void view_table_apply(const ViewTable *table, Float4 colour[3]) {
    const ViewGrid *grid = &table->grid;
    const float per_stop = 1 / (grid->max_log2 - grid->min_log2);
    float4_transform(grid->matrix, colour);
    EACH(i, 3)
        colour[i] = (fast_log2(float4_max(colour[i], float4_of(FLT_MIN))) - grid->min_log2) * per_stop;
    const ViewNode *nodes = table->nodes;
    for (int i = 0; i < VIEW_CUBES; nodes += cubed(grid->sizes[i++]))
        if (grid->sizes[i])
            interpolate_cube(nodes, (int32_t)grid->sizes[i], colour);
    EACH(i, 3) {
        Float4 fraction;
        Int4 before = locate(colour[i], VIEW_CURVE_KNOTS, &fraction);
        colour[i] = float4_interpolate(table->curves[i], before, fraction);
    }
}
