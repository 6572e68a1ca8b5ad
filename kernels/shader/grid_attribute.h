/* What a node reads by name within a medium: one of the object's grids, or else an attribute of its instance.
 */
#pragma once

#include "kernels/grid/lookup.h"
#include "kernels/shader/point.h"

INLINE uint32_t instance_attribute_index(const ShaderPoint *point, uint32_t attribute) {
    return point->instance->flags & INSTANCE_HAS_ATTRIBUTES ? attribute >> ATTRIBUTE_INSTANCE_SHIFT
                                                            : (uint32_t)ATTRIBUTE_NOWHERE;
}

/* Null where the instance has no grid of that name, and on a surface. `attribute` is an ATTRIBUTE's word. */
INLINE GLOBAL const VoxelGrid *point_grid(const KernelGlobals *kg, const ShaderPoint *point,
                                          uint32_t attribute) {
    uint32_t index = instance_attribute_index(point, attribute);
    if (!HAS(GRIDS) || point->rows || index == ATTRIBUTE_NOWHERE)
        return 0;
    uint4 row = ((GLOBAL const uint4 *)(point->instance + 1))[index];
    if (row.x != NO_INDEX || !row.y)
        return 0;
    return scene_at(kg, row.y);
}

/* The colours of a grid of four numbers have been multiplied by the last, as those of a smoke are. */
INLINE AttributeValue grid_value(const ShaderPoint *point, GLOBAL const VoxelGrid *grid) {
    AttributeValue found = {grid_lookup(grid, point_object_position(point)), grid->width};
    if (found.width == 4 && found.value.w > 1e-6f)
        found.value = FLOAT4(found.value.xyz * reciprocal(found.value.w), found.value.w);
    return found;
}

INLINE AttributeValue grid_attribute(const KernelGlobals *kg, const ShaderPoint *point, uint32_t attribute) {
    GLOBAL const VoxelGrid *grid = point_grid(kg, point, attribute);
    return grid ? grid_value(point, grid)
                : instance_attribute(point, instance_attribute_index(point, attribute));
}

/* What multiplies the coefficients and the emission of a medium in that instance. Under an uneven scale,
 * Cycles goes by what becomes of the unit vector along the diagonal. */
INLINE float instance_density(GLOBAL const ShaderInstance *instance) {
    if (!HAS(GRIDS) || !(instance->flags & INSTANCE_OBJECT_DENSITY))
        return 1.0f;
    float3 diagonal = to_basis(matrix_rows(instance->to_world), FLOAT3(1.0f));
    return fast_rsqrt(maxf(dot3(diagonal, diagonal) * (1.0f / 3.0f), 1e-30f));
}
