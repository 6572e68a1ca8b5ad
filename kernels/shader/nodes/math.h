/* Arithmetic on numbers and vectors. A GPU's driver inlines every call, so a costly function is called from
 * one place, and a loop takes a vector's components through it. */
#pragma once

#include "kernels/shader/arithmetic.h"
#include "kernels/shader/node.h"

/* Into the range that begins at `low`, whichever way that runs. */
INLINE float wrap_between(float x, float low, float high) {
    return high == low ? low : x - (high - low) * fast_floor(safe_divide(x - low, high - low));
}

/* The operations up to MATH_TANGENT. */
OUTLINE float component_math(uint32_t operation, float a, float b, float c, bool infinite_powers) {
    switch (operation) {
    case MATH_ADD:
        return a + b;
    case MATH_SUBTRACT:
        return a - b;
    case MATH_MULTIPLY:
        return a * b;
    case MATH_DIVIDE:
        return safe_divide(a, b);
    case MATH_MULTIPLY_ADD:
        return a * b + c;
    case MATH_POWER:
        return infinite_powers && a == 0.0f && b < 0.0f ? INFINITY : safe_power(a, b);
    case MATH_ABSOLUTE:
        return fabs(a);
    case MATH_MINIMUM:
        return minf(a, b);
    case MATH_MAXIMUM:
        return maxf(a, b);
    case MATH_SIGN:
        return (float)(a > 0.0f) - (float)(a < 0.0f);
    case MATH_ROUND:
        return fast_floor(a + 0.5f);
    case MATH_FLOOR:
        return fast_floor(a);
    case MATH_CEIL:
        return -fast_floor(-a);
    case MATH_FRACT:
        return fraction_of(a);
    case MATH_MODULO:
        return b != 0.0f ? fmod(a, b) : 0.0f;
    case MATH_WRAP:
        return wrap_between(a, c, b);
    case MATH_SNAP:
        return b * fast_floor(safe_divide(a, b));
    default: {
        float2 point = cosine_and_sine(a);
        return operation == MATH_SINE ? point.y : operation == MATH_COSINE ? point.x : point.y / point.x;
    }
    }
}

/* The cubic of Quilez 2013, "Smooth minimum". */
INLINE float smooth_minimum(float a, float b, float distance) {
    float overlap = distance != 0.0f ? maxf(distance - fabs(a - b), 0.0f) / distance : 0.0f;
    return minf(a, b) - overlap * overlap * overlap * distance * (1.0f / 6.0f);
}

/* Each is the angle of some point. */
INLINE float inverse_trigonometry(uint32_t operation, float a, float b) {
    float side = clampf(a, -1.0f, 1.0f), other_side = fast_sqrt((1.0f - side) * (1.0f + side));
    float2 point = operation == MATH_ARCSINE     ? FLOAT2(other_side, side)
                   : operation == MATH_ARCCOSINE ? FLOAT2(side, other_side)
                                                 : FLOAT2(operation == MATH_ARCTAN2 ? b : 1.0f, a);
    return fast_atan2(point.y, point.x);
}

/* The exponential and the hyperbolic functions. */
INLINE float exponential_math(uint32_t operation, float a) {
    float rising = exp(a), falling = 1.0f / rising;
    return operation == MATH_EXPONENT ? rising
           : operation == MATH_SINH   ? 0.5f * (rising - falling)
           : operation == MATH_COSH   ? 0.5f * (rising + falling)
                                      : 1.0f - 2.0f / (rising * rising + 1.0f);
}

/* The operations after MATH_TANGENT. */
INLINE float number_math(uint32_t operation, float a, float b, float c) {
    switch (operation) {
    case MATH_LOGARITHM:
        return a > 0.0f && b > 0.0f ? safe_divide(log2(a), log2(b)) : 0.0f;
    case MATH_SQRT:
        return safe_sqrt(a);
    case MATH_INVERSE_SQRT:
        return a > 0.0f ? fast_rsqrt(a) : 0.0f;
    case MATH_LESS_THAN:
        return (float)(a < b);
    case MATH_GREATER_THAN:
        return (float)(a > b);
    case MATH_COMPARE:
        return (float)(fabs(a - b) <= maxf(c, FLT_EPSILON));
    case MATH_SMOOTH_MIN:
    case MATH_SMOOTH_MAX: {
        float sign = operation == MATH_SMOOTH_MIN ? 1.0f : -1.0f;
        return sign * smooth_minimum(sign * a, sign * b, c);
    }
    case MATH_TRUNC:
        return trunc(a);
    case MATH_FLOORED_MODULO:
        return wrap_between(a, 0.0f, b);
    case MATH_PINGPONG:
        return fabs(wrap_between(a, -b, b));
    case MATH_ARCSINE:
    case MATH_ARCCOSINE:
    case MATH_ARCTANGENT:
    case MATH_ARCTAN2:
        return inverse_trigonometry(operation, a, b);
    case MATH_RADIANS:
        return a * (PI / 180.0f);
    case MATH_DEGREES:
        return a * (180.0f / PI);
    default:
        return exponential_math(operation, a);
    }
}

NODE_FUNCTION(math) {
    float result =
        in->operation <= MATH_TANGENT
            ? component_math(in->operation, in->value, in->value_001, in->value_002, in->infinite_powers)
            : number_math(in->operation, in->value, in->value_001, in->value_002);
    out->value = in->use_clamp ? saturate(result) : result;
}

/* Snell's law, with `eta` the index before the surface over that behind it. Total reflection gives 0. */
INLINE float3 refracted_vector(float3 incident, float3 normal, float eta) {
    float cosine = dot3(incident, normal), squared = 1.0f - eta * eta * (1.0f - cosine * cosine);
    return squared < 0.0f ? FLOAT3(0.0f) : eta * incident - (eta * cosine + fast_sqrt(squared)) * normal;
}

/* The operations from VECMATH_CROSS_PRODUCT to VECMATH_NORMALIZE. */
INLINE float3 geometric_math(const Inputs_vector_math *in) {
    float3 a = in->vector, b = in->vector_001;
    float3 unit = normalize_or(in->operation == VECMATH_NORMALIZE ? a : b, FLOAT3(0.0f));
    switch (in->operation) {
    case VECMATH_CROSS_PRODUCT:
        return cross3(a, b);
    case VECMATH_PROJECT:
        return unit * dot3(a, unit);
    case VECMATH_REFLECT:
        return -reflect(a, unit);
    case VECMATH_REFRACT:
        return refracted_vector(a, unit, in->scale);
    case VECMATH_FACEFORWARD:
        return dot3(b, in->vector_002) < 0.0f ? a : -a;
    case VECMATH_SCALE:
        return a * in->scale;
    default:
        return unit;
    }
}

NODE_FUNCTION(vector_math) {
    float3 a = in->vector, b = in->vector_001, c = in->vector_002;
    if (in->operation <= VECMATH_TANGENT) {
        NO_UNROLL
        for (int i = 0; i < 3; i++) {
            a = FLOAT3(a.y, a.z, component_math(in->operation, a.x, b.x, c.x, in->infinite_powers));
            b = FLOAT3(b.y, b.z, b.x);
            c = FLOAT3(c.y, c.z, c.x);
        }
        out->vector = a;
    } else if (in->operation <= VECMATH_NORMALIZE) {
        out->vector = geometric_math(in);
    } else if (in->operation == VECMATH_DOT_PRODUCT) {
        out->value = dot3(a, b);
    } else {
        float3 span = in->operation == VECMATH_DISTANCE ? a - b : a;
        out->value = fast_sqrt(dot3(span, span));
    }
}

INLINE float clamp_between(float x, float end, float other_end) {
    return clampf(x, minf(end, other_end), maxf(end, other_end));
}

/* `share` is 0 at one end of the range and 1 at the other. The smoother step is from Perlin 2002, "Improving
 * noise". */
INLINE float eased_share(uint32_t interpolation, float share, float steps) {
    float t = saturate(share);
    switch (interpolation) {
    case RANGE_STEPPED:
        return steps > 0.0f ? fast_floor(share * (steps + 1.0f)) / steps : 0.0f;
    case RANGE_SMOOTHSTEP:
        return t * t * (3.0f - 2.0f * t);
    case RANGE_SMOOTHERSTEP:
        return t * t * t * (10.0f + t * (6.0f * t - 15.0f));
    default:
        return share;
    }
}

/* An empty range gives a number 0, but a vector's component `to_min`. */
INLINE float mapped_range(const Inputs_map_range *in, float x, float from_min, float from_max, float to_min,
                          float to_max, float steps) {
    float share = eased_share(in->interpolation_type, safe_divide(x - from_min, from_max - from_min), steps);
    float mapped = from_min == from_max && in->data_type == RANGED_FLOAT ? 0.0f : lerp(to_min, to_max, share);
    return in->clamp ? clamp_between(mapped, to_min, to_max) : mapped;
}

NODE_FUNCTION(map_range) {
#define COMPONENT(x)                                                                                  \
    mapped_range(in, in->vector.x, in->from_min_float3.x, in->from_max_float3.x, in->to_min_float3.x, \
                 in->to_max_float3.x, in->steps_float3.x)
    if (in->data_type == RANGED_FLOAT)
        out->result =
            mapped_range(in, in->value, in->from_min, in->from_max, in->to_min, in->to_max, in->steps);
    else
        out->vector = FLOAT3(COMPONENT(x), COMPONENT(y), COMPONENT(z));
#undef COMPONENT
}

NODE_FUNCTION(clamp) {
    out->result = in->clamp_type == CLAMP_RANGE ? clamp_between(in->value, in->min, in->max)
                                                : clampf(in->value, in->min, in->max);
}
