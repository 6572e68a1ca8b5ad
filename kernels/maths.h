/* Vectors and small functions. A suffix such as the 3 of dot3() keeps a name apart from OpenCL's built-in
 * one, whose speed and rounding differ from driver to driver. */
#pragma once

#include "kernels/compat.h"

#define PI 3.14159265f
#define ALMOST_ONE 0x1.fffffep-1f /* the last float below 1 */
#define FAR 3e38f                 /* beyond any hit, yet finite, since fast maths may mishandle infinity */

/* Reads a float[3] from any address space. */
#define VECTOR(array) FLOAT3((array)[0], (array)[1], (array)[2])

INLINE float square(float x) {
    return x * x;
}
INLINE float clampf(float x, float low, float high) {
    return minf(maxf(x, low), high);
}
INLINE float saturate(float x) {
    return clampf(x, 0.0f, 1.0f);
}
INLINE float safe_sqrt(float x) {
    return fast_sqrt(maxf(x, 0.0f));
}
INLINE float sine_from_cosine(float cosine) {
    return safe_sqrt(1.0f - cosine * cosine);
}
INLINE float lerp(float from, float to, float share) {
    return from + (to - from) * share;
}
INLINE float3 lerp3(float3 from, float3 to, float share) {
    return from + (to - from) * share;
}
INLINE float4 lerp4(float4 from, float4 to, float share) {
    return from + (to - from) * share;
}

INLINE float dot3(float3 a, float3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
INLINE float3 cross3(float3 a, float3 b) {
    return a.yzx * b.zxy - a.zxy * b.yzx;
}
INLINE float3 normalize3(float3 v) {
    return v * fast_rsqrt(dot3(v, v));
}
INLINE float min_component(float3 v) {
    return minf(v.x, minf(v.y, v.z));
}
INLINE float max_component(float3 v) {
    return maxf(v.x, maxf(v.y, v.z));
}
INLINE float average(float3 v) {
    return (v.x + v.y + v.z) * (1.0f / 3.0f);
}
/* Of linear Rec. 709. */
INLINE float luminance(float3 colour) {
    return dot3(colour, FLOAT3(0.2126f, 0.7152f, 0.0722f));
}
INLINE float3 maxf3(float3 a, float3 b) {
    return FLOAT3(maxf(a.x, b.x), maxf(a.y, b.y), maxf(a.z, b.z));
}
INLINE float3 saturate3(float3 v) {
    return FLOAT3(saturate(v.x), saturate(v.y), saturate(v.z));
}
INLINE float3 reflect(float3 outward, float3 normal) {
    return 2.0f * dot3(outward, normal) * normal - outward;
}

/* Normalises a vector of any length, such as a product of edges, whose square may not fit a float. One that
 * is too short for its reciprocal to be finite gives `otherwise`. */
INLINE float3 normalize_or(float3 v, float3 otherwise) {
    float size = max_component(fabs(v));
    return size > 1e-37f ? normalize3(v * reciprocal(size)) : otherwise;
}

/* The cosine and sine of 2 pi `turns`, for turns in [0, 1]. Polynomials give those of the half angle, which
 * lies within pi / 2 of 0, and the double-angle formulas give the rest. */
INLINE float2 circle_point(float turns) {
    float half_angle = (turns - 0.5f) * PI, x = half_angle * half_angle;
    float sine = half_angle *
                 (1.0f + x * (-0.16666657f + x * (8.3330255e-3f + x * (-1.9807419e-4f + x * 2.6019031e-6f))));
    float cosine =
        1.0f + x * (-0.5f + x * (4.1666642e-2f + x * (-1.3888397e-3f + x * (2.47609e-5f - x * 2.605e-7f))));
    return FLOAT2(sine * sine - cosine * cosine, -2.0f * sine * cosine);
}

/* atan2, to 1e-7 of a radian or so (Abramowitz and Stegun 4.4.49). */
INLINE float fast_atan2(float y, float x) {
    float ratio = minf(fabs(x), fabs(y)) * reciprocal(maxf(maxf(fabs(x), fabs(y)), 1e-30f)),
          s = ratio * ratio;
    float tail =
        0.1065626393f + s * (-0.07528964f + s * (0.0429096138f + s * (-0.0161657367f + s * 0.0028662257f)));
    float angle =
        ratio * (1.0f + s * (-0.3333314528f + s * (0.1999355085f + s * (-0.1420889944f + s * tail))));
    angle = fabs(y) > fabs(x) ? 0.5f * PI - angle : angle;
    angle = x < 0.0f ? PI - angle : angle;
    return y < 0.0f ? -angle : angle;
}

typedef struct Basis {
    float3 x, y, z;
} Basis;

/* Duff and others 2017, "Building an orthonormal basis, revisited". */
INLINE Basis basis_around(float3 z) {
    float sign = z.z < 0.0f ? -1.0f : 1.0f, a = -reciprocal(sign + z.z), b = z.x * z.y * a;
    Basis basis = {FLOAT3(1.0f + sign * z.x * z.x * a, sign * b, -sign * z.x),
                   FLOAT3(b, sign + z.y * z.y * a, -z.y), z};
    return basis;
}

INLINE float3 to_basis(Basis basis, float3 v) {
    return FLOAT3(dot3(v, basis.x), dot3(v, basis.y), dot3(v, basis.z));
}
INLINE float3 from_basis(Basis basis, float3 v) {
    return v.x * basis.x + v.y * basis.y + v.z * basis.z;
}

/* A direction folded onto an octahedron, 16 bits each way. No direction packs to 0. */
INLINE uint32_t direction_pack(float3 v) {
    v *= reciprocal(fabs(v.x) + fabs(v.y) + fabs(v.z));
    float fold = maxf(-v.z, 0.0f);
    float x = v.x + (v.x < 0.0f ? -fold : fold), y = v.y + (v.y < 0.0f ? -fold : fold);
    return (uint32_t)(x * 32767.0f + 32768.5f) | (uint32_t)(y * 32767.0f + 32768.5f) << 16;
}

INLINE float3 direction_unpack(uint32_t word) {
    float x = ((float)(word & 0xffffu) - 32768.0f) * (1.0f / 32767.0f);
    float y = ((float)(word >> 16) - 32768.0f) * (1.0f / 32767.0f);
    float z = 1.0f - fabs(x) - fabs(y), fold = maxf(-z, 0.0f);
    return normalize3(FLOAT3(x + (x < 0.0f ? fold : -fold), y + (y < 0.0f ? fold : -fold), z));
}
