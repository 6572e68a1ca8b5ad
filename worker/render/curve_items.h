/* Cuts strands into the items of a tree, and bounds those. kernels/curve_data.h has the layouts. */
#pragma once

#include "common/base/memory.h"
#include "kernels/curve_data.h"
#include "worker/render/bvh_input.h"

/* Strands and then their points, as they will lie on a device. */
typedef struct StrandBlock {
    Strand *strands;
    uint32_t strand_count, point_count;
} StrandBlock;

typedef struct CurveItems {
    const StrandBlock *block;
    CurveItem *items; /* free them */
    uint32_t count;
} CurveItems;

/* How finely a round strand must be drawn, which is as its sharpest bend needs. */
uint32_t round_subdivisions(const Strand *strand);

/* There is an item for each segment or sphere, and more while they come to no more than `max_count`. */
CurveItems curve_items_cut(const StrandBlock *block, uint64_t max_count);

/* For bvh_build. It points at `items`. */
BvhInput curve_items_input(const CurveItems *items);
