/* Objects that hide from some kinds of ray. Only those that wear graphs can, since only their triangles know
 * their instance. Traversal asks only in programs with FEATURE_VISIBILITY. */
#pragma once

#include "kernels/globals.h"
#include "kernels/shader/program.h"

INLINE GLOBAL const TriangleHead *triangle_head(GLOBAL const uint4 *rows) {
    return (GLOBAL const TriangleHead *)(rows + 1);
}

INLINE GLOBAL const ShaderInstance *shader_instance(const KernelGlobals *kg, uint32_t index) {
    return scene_at(kg, kg->scene->graphs.instances + index * kg->scene->graphs.instance_rows);
}

/* For a triangle that wears a graph. `first` is its placement's first instance. */
INLINE GLOBAL const ShaderInstance *instance_from(const KernelGlobals *kg, uint32_t first, Ref attributes) {
    return shader_instance(
        kg, first + (triangle_head(scene_at(kg, attributes))->instance & ~TRIANGLE_IN_OBJECT_SPACE));
}

/* `placement` is its Object.id. */
INLINE GLOBAL const ShaderInstance *instance_of_triangle(const KernelGlobals *kg, uint32_t placement,
                                                         Ref attributes) {
    GLOBAL const uint32_t *firsts = scene_at(kg, kg->scene->graphs.first_instances);
    return instance_from(kg, firsts[placement], attributes);
}
