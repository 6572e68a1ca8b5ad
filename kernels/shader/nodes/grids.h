/* Values that a volume's grids hold. */
#pragma once

#include "kernels/shader/grid_attribute.h"
#include "kernels/shader/node.h"

/* A loop, so that a GPU inlines the lookup once. An output that nothing reads names no grid. */
NODE_FUNCTION(volume_info) {
    NO_UNROLL for (uint32_t output = 0; output < 4; output++) {
        GLOBAL const VoxelGrid *grid = point_grid(kg, point,
                                                  output == 0   ? in->colours
                                                  : output == 1 ? in->densities
                                                  : output == 2 ? in->flames
                                                                : in->temperatures);
        if (!grid)
            continue;
        float3 value = grid_value(point, grid).value.xyz;
        if (output == 0)
            out->color = value;
        else if (output == 1)
            out->density = average(value);
        else if (output == 2)
            out->flame = average(value);
        else
            out->temperature = average(value);
    }
}
