/* Ramps and curves, as tables of even samples that are joined by lines. */
#pragma once

#include "kernels/shader/arithmetic.h"
#include "kernels/shader/node.h"

/* Two neighbouring rows, and how far a place is from the first to the second. */
typedef struct TableSpan {
    GLOBAL const float *first, *second;
    float share;
} TableSpan;

/* `place` is 0 at the first row and 1 at the last. Beyond those it gets the nearest span, and a share beyond
 * 0 or 1. Any number, even a NaN, gives rows that lie in the table. */
INLINE TableSpan table_span(ShaderTable table, uint32_t width, float place) {
    uint32_t last = table.rows - 1;
    float rows = place * (float)last;
    uint32_t second = min((uint32_t)(rows > 0.0f ? minf(rows, (float)last) : 0.0f) + 1, last);
    uint32_t first = second ? second - 1 : 0;
    TableSpan span = {table.numbers + first * width, table.numbers + second * width, rows - (float)first};
    return span;
}

NODE_FUNCTION(color_ramp) {
    TableSpan span = table_span(in->color_ramp, 4, saturate(in->fac));
    float share = in->interpolate ? span.share : fast_floor(span.share);
    out->color = lerp3(VECTOR(span.first), VECTOR(span.second), share);
    out->alpha = lerp(span.first[3], span.second[3], share);
}

OUTLINE float curve_at(ShaderTable table, uint32_t width, uint32_t column, float place, bool extrapolate) {
    TableSpan span = table_span(table, width, extrapolate ? place : saturate(place));
    return lerp(span.first[column], span.second[column], span.share);
}

INLINE float3 curves_at(ShaderTable table, float3 v, float min_x, float max_x, bool extrapolate) {
    float3 places = (v - min_x) * safe_divide(1.0f, max_x - min_x);
    return FLOAT3(curve_at(table, 3, 0, places.x, extrapolate), curve_at(table, 3, 1, places.y, extrapolate),
                  curve_at(table, 3, 2, places.z, extrapolate));
}

NODE_FUNCTION(rgb_curves) {
    float3 curved = curves_at(in->mapping, in->color, in->min_x, in->max_x, in->extrapolate);
    out->color = mix_vectors(in->color, curved, in->fac);
}

NODE_FUNCTION(vector_curves) {
    float3 curved = curves_at(in->mapping, in->vector, in->min_x, in->max_x, in->extrapolate);
    out->vector = mix_vectors(in->vector, curved, in->fac);
}

NODE_FUNCTION(float_curve) {
    float place = safe_divide(in->value - in->min_x, in->max_x - in->min_x);
    out->value = mix_floats(in->value, curve_at(in->mapping, 1, 0, place, in->extrapolate), in->factor);
}
