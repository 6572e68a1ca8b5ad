/* Where objects and emitters stand at kg->time. Without FEATURE_MOTION these only read the scene. */
#pragma once

#include "kernels/motion/keys.h"

INLINE AnyPointer shutter_at(const KernelGlobals *kg, uint32_t place) {
    return scene_at(kg, kg->scene->shutter.block + place);
}

/* `table` is the place of one of the Shutter's. */
INLINE uint32_t shutter_entry(const KernelGlobals *kg, uint32_t table, uint32_t index) {
    if (!HAS(MOTION) || !table)
        return 0;
    GLOBAL const uint32_t *places = shutter_at(kg, table);
    return places[index];
}

/* `place` is that of a Motion, or 0. */
INLINE Moment moment_of(const KernelGlobals *kg, uint32_t place) {
    Moment moment = {0, kg->time};
    if (HAS(MOTION) && place)
        moment.motion = shutter_at(kg, place);
    return moment;
}

/* It stands still in a scene that has no objects. */
INLINE Moment object_moment(const KernelGlobals *kg, uint32_t index) {
    uint32_t table = HAS(MOTION) ? kg->scene->shutter.placements : 0;
    return moment_of(kg, table ? shutter_entry(kg, table, object_at(kg, index)->id) : 0);
}

INLINE Affine object_to_world(const KernelGlobals *kg, uint32_t index) {
    Moment moment = object_moment(kg, index);
    if (moment_moves(moment))
        return moment_transform(moment);
    return affine_load((GLOBAL const float4 *)object_at(kg, index)->to_world);
}

INLINE Affine object_from_world(const KernelGlobals *kg, uint32_t index) {
    Moment moment = object_moment(kg, index);
    if (moment_moves(moment))
        return affine_inverse(moment_transform(moment));
    return affine_load((GLOBAL const float4 *)object_at(kg, index)->to_object);
}

/* Each kernel works out a moving object's transform for itself, and inverts it in single precision, so it
 * rounds this many times as much as one that the host has given. */
#define MOVING_ROUNDING 4.0f

/* The first three rows of an Emitter that is a triangle. */
typedef struct EmitterCorners {
    float4 a, b, c;
    Moment moment;
} EmitterCorners;

INLINE EmitterCorners emitter_corners(const KernelGlobals *kg, uint32_t index) {
    GLOBAL const Emitter *emitters = PAGE_AT(kg, PAGE_LIGHTS, kg->scene->lights.emitters);
    GLOBAL const float4 *rows = (GLOBAL const float4 *)(emitters + index);
    EmitterCorners still = {rows[0], rows[1], rows[2], moment_of(kg, 0)};
    uint32_t place = shutter_entry(kg, kg->scene->shutter.emitters, index);
    if (!place)
        return still;
    GLOBAL const MovingEmitter *own = shutter_at(kg, place);
    Moment moment = moment_of(kg, own->motion);
    float4 a = FLOAT4(VECTOR(own->a), 0.0f), b = FLOAT4(VECTOR(own->b), 0.0f),
           c = FLOAT4(VECTOR(own->c), still.c.w);
    deform_corners(kg, moment_step_count(moment), &a, &b, &c);
    Affine to_world = moment_transform(moment);
    EmitterCorners moved = {FLOAT4(affine_apply(to_world, a.xyz), still.a.w),
                            FLOAT4(affine_apply(to_world, b.xyz), still.b.w),
                            FLOAT4(affine_apply(to_world, c.xyz), still.c.w), moment};
    return moved;
}
