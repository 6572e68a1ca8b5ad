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

/* For a triangle that wears a graph. `placement` is its Object.id. */
INLINE GLOBAL const ShaderInstance *instance_of_triangle(const KernelGlobals *kg, uint32_t placement,
                                                         Ref attributes) {
    GLOBAL const uint32_t *firsts = scene_at(kg, kg->scene->graphs.first_instances);
    uint32_t offset = triangle_head(scene_at(kg, attributes))->instance & ~TRIANGLE_IN_OBJECT_SPACE;
    return shader_instance(kg, firsts[placement] + offset);
}
