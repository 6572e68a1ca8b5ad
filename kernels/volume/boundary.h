/* The triangles that bound volumes. A ray enters by the front of one, and leaves by its back. */
#pragma once

#include "kernels/material/vertex.h"
#include "kernels/volume/stack.h"

/* The BOUNDS_ constant of what a ray has hit. */
INLINE uint32_t hit_bounds(const KernelGlobals *kg, Hit hit) {
    if (hit.triangle == HIT_NOTHING || hit.shade_class != CLASS_GRAPH)
        return BOUNDS_NOTHING;
    GLOBAL const Triangle *triangle = scene_at(kg, hit.triangle);
    GLOBAL const uint32_t *blocks = scene_at(kg, kg->scene->graphs.blocks);
    return ((GLOBAL const ShaderHead *)(blocks + blocks[triangle->surface & SURFACE_MATERIAL_MASK]))->bounds;
}

/* The name of the volume that a hit bounds, or 0 where the table lacks it. */
INLINE uint32_t hit_volume(const KernelGlobals *kg, Hit hit) {
    GLOBAL const Triangle *triangle = scene_at(kg, hit.triangle);
    GLOBAL const uint32_t *firsts = scene_at(kg, kg->scene->graphs.first_instances);
    uint32_t own = triangle_head(scene_at(kg, triangle->attributes))->instance & ~TRIANGLE_IN_OBJECT_SPACE;
    uint32_t instance = firsts[object_id(kg, hit.object)] + own,
             material = triangle->surface & SURFACE_MATERIAL_MASK;
    for (uint32_t low = 1, high = kg->scene->graphs.volumes.count + 1; low < high;) {
        uint32_t middle = (low + high) / 2;
        GLOBAL const Volume *volume = volume_named(kg, middle);
        if (volume->instance == instance && volume->material == material)
            return middle;
        if (volume->instance == instance ? volume->material < material : volume->instance < instance)
            low = middle + 1;
        else
            high = middle;
    }
    return 0;
}
