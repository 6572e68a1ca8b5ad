/* The time at which a path sees the scene, and where the camera is then. */
#pragma once

#include "kernels/motion/objects.h"
#include "kernels/sample/sequence.h"

INLINE float shutter_sample(const KernelGlobals *kg, Sequence sequence) {
    const Shutter *shutter = &kg->scene->shutter;
    if (!HAS(MOTION) || !shutter->block)
        return 0.0f;
    /* A pinhole leaves the lens's numbers free, and those are stratified together with the pixel's. */
    float2 u = kg->scene->lens.radius > 0.0f ? sequence_pair(sequence, PAIR_TIME) : sequence_lens(sequence);
    Interval at = interval_at(2.0f * u.x - 1.0f, shutter->time_count);
    GLOBAL const float *times = shutter_at(kg, shutter->times);
    return lerp(times[at.first], times[at.first + 1], at.share);
}

typedef struct CameraPlace {
    Basis axes; /* right, up and forward */
    float3 position;
    float zoom; /* multiplies a place on the film */
} CameraPlace;

INLINE CameraPlace camera_place(const KernelGlobals *kg, float time) {
    const Lens *lens = &kg->scene->lens;
    CameraPlace still = {
        {VECTOR(lens->right), VECTOR(lens->up), VECTOR(lens->forward)}, VECTOR(lens->position), 1.0f};
    Moment moment = {moment_of(kg, kg->scene->shutter.camera).motion, time};
    if (!moment_moves(moment))
        return still;
    Affine to_world = moment_transform(moment);
    Basis axes = basis_transposed(to_world.rows);
    CameraPlace moved = {
        {normalize3(axes.x), normalize3(axes.y), axes.z}, to_world.shift, fast_sqrt(dot3(axes.x, axes.x))};
    return moved;
}
