/* A ray against a triangle, with no gaps along shared edges (Woop, Benthin and Wald 2013, "Watertight
 * ray/triangle intersection"). Corners are sheared onto the plane across the ray. The choice of axes is held
 * as two vectors, since a GPU multiplies faster than it selects. */
#pragma once

#include "kernels/maths.h"

typedef struct Shear {
    float3 x, y;
    float3 along; /* the direction over its length squared */
} Shear;

/* x, y and the direction are right-handed, so that the sign of a sheared area tells the side. */
INLINE Shear shear_across(float3 d) {
    float3 size = fabs(d);
    bool by_x = size.x >= size.y && size.x >= size.z, by_y = !by_x && size.y >= size.z;
    float lead = by_x ? d.x : by_y ? d.y : d.z;
    float3 slope = d * -reciprocal(lead);
    Shear shear;
    shear.x = by_x   ? FLOAT3(slope.y, 1.0f, 0.0f)
              : by_y ? FLOAT3(0.0f, slope.z, 1.0f)
                     : FLOAT3(1.0f, 0.0f, slope.x);
    shear.y = by_x   ? FLOAT3(slope.z, 0.0f, 1.0f)
              : by_y ? FLOAT3(1.0f, slope.x, 0.0f)
                     : FLOAT3(0.0f, 1.0f, slope.y);
    shear.y = lead < 0.0f ? -shear.y : shear.y;
    shear.along = slope * -reciprocal(lead * dot3(slope, slope));
    return shear;
}

/* Spelled out, so that a corner lands on the same point in every triangle that has it. */
INLINE float exact_dot(float3 a, float3 b) {
    return fast_fma(a.x, b.x, fast_fma(a.y, b.y, a.z * b.z));
}

/* a b - c d with the right sign, and hardly any rounding (Kahan's way). */
INLINE float exact_difference(float a, float b, float c, float d) {
    float rounded = c * d;
    return fast_fma(a, b, -rounded) - fast_fma(c, d, -rounded);
}

typedef struct TriangleHit {
    float t;
    float2 barycentric; /* of the second and third corners */
    bool front;
} TriangleHit;

/* The corners are relative to the ray's origin. `t` may be behind it, or not a number. */
INLINE bool triangle_intersect(Shear shear, float3 a, float3 b, float3 c, TriangleHit *found) {
    float3 x = FLOAT3(exact_dot(a, shear.x), exact_dot(b, shear.x), exact_dot(c, shear.x));
    float3 y = FLOAT3(exact_dot(a, shear.y), exact_dot(b, shear.y), exact_dot(c, shear.y));
    /* Comparing the products, where their difference might be fused, gives both sides of an edge one answer.
     */
    float3 left = x.yzx * y.zxy, right = x.zxy * y.yzx;
    bool back = (left.x >= right.x) & (left.y >= right.y) & (left.z >= right.z);
    bool front = (left.x <= right.x) & (left.y <= right.y) & (left.z <= right.z);
    if (front == back)
        return false;
    /* Products that rounded to a tie may hide a miss, and a sliver's areas would be all rounding. */
    float3 areas = FLOAT3(exact_difference(x.y, y.z, x.z, y.y), exact_difference(x.z, y.x, x.x, y.z),
                          exact_difference(x.x, y.y, x.y, y.x));
    areas = front ? -areas : areas;
    if (!(areas.x >= 0.0f && areas.y >= 0.0f && areas.z >= 0.0f))
        return false;
    areas *= reciprocal(areas.x + areas.y + areas.z);
    found->t = dot3(areas.x * a + areas.y * b + areas.z * c, shear.along);
    found->barycentric = areas.yz;
    found->front = front;
    return true;
}
