/* The volumes that a ray is in. Their names, of 16 bits each, are packed from the bottom of a uint4, and the
 * top 16 bits of its `w` are always 0. Crossing a boundary the same way twice changes nothing. */
#pragma once

#include "kernels/globals.h"
#include "kernels/volume/data.h"

typedef uint4 VolumeStack;

enum { VOLUME_NAME_BITS = 16 };

INLINE GLOBAL const Volume *volume_named(const KernelGlobals *kg, uint32_t name) {
    return (GLOBAL const Volume *)scene_at(kg, kg->scene->graphs.volumes.table) + (name - 1);
}

INLINE bool volumes_are_empty(VolumeStack stack) {
    return !stack.x;
}

/* Returns 0 once it is empty. */
INLINE uint32_t volumes_pop(VolumeStack *stack) {
    VolumeStack all = *stack;
    *stack = UINT4(all.x >> VOLUME_NAME_BITS | all.y << VOLUME_NAME_BITS,
                   all.y >> VOLUME_NAME_BITS | all.z << VOLUME_NAME_BITS,
                   all.z >> VOLUME_NAME_BITS | all.w << VOLUME_NAME_BITS, 0);
    return all.x & MAX_VOLUMES;
}

/* One that is full stays as it is. */
INLINE VolumeStack volumes_push(VolumeStack stack, uint32_t name) {
    if (stack.w)
        return stack;
    return UINT4(stack.x << VOLUME_NAME_BITS | name,
                 stack.y << VOLUME_NAME_BITS | stack.x >> VOLUME_NAME_BITS,
                 stack.z << VOLUME_NAME_BITS | stack.y >> VOLUME_NAME_BITS, stack.z >> VOLUME_NAME_BITS);
}

INLINE VolumeStack volumes_cross(VolumeStack stack, uint32_t name, bool enters) {
    VolumeStack others = UINT4(0);
    for (uint32_t other; (other = volumes_pop(&stack));)
        if (other != name)
            others = volumes_push(others, other);
    return enters ? volumes_push(others, name) : others;
}

/* Those of a ray that is outside all meshes. */
INLINE VolumeStack volumes_of_world(const KernelGlobals *kg) {
    return UINT4(kg->scene->graphs.volumes.world, 0, 0, 0);
}

INLINE VolumeStack volumes_of_camera(const SceneData *scene) {
    VolumeStack stack = UINT4(0);
    UNROLL for (uint32_t i = 0; i < MAX_NESTED_VOLUMES; i++) {
        if (scene->graphs.volumes.around_camera[i])
            stack = volumes_push(stack, scene->graphs.volumes.around_camera[i]);
    }
    return stack;
}

INLINE bool volumes_vary(const KernelGlobals *kg, VolumeStack stack) {
    bool varies = false;
    for (uint32_t name; HAS(VARYING_VOLUMES) && (name = volumes_pop(&stack));)
        varies |= volume_named(kg, name)->majorants != 0;
    return varies;
}
