/* Blends transforms so that a skin keeps its volume where it bends or twists: Kavan et al., "Geometric
 * skinning with approximate dual quaternion blending", 2008. Scale and shear come first, and blend linearly.
 */
#pragma once

#include "common/scene/transform.h"

/* Quaternions are (x, y, z, w). All zero is an empty sum. */
typedef struct DualQuaternion {
    double real[4], dual[4];
    Transform stretch;
} DualQuaternion;

DualQuaternion dual_quaternion_of(const Transform *transform);

/* It takes the shorter way from what the sum holds so far. */
void dual_quaternion_add(DualQuaternion *sum, const DualQuaternion *term, double weight);

/* Of a sum whose weights add up to 1. */
Transform dual_quaternion_transform(const DualQuaternion *sum);
