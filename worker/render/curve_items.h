/* Cuts strands into the items of a tree, and bounds those. kernels/curve_data.h has the layouts. */
#pragma once

#include "common/base/memory.h"
#include "kernels/curve_data.h"
#include "worker/render/vector.h"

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

/* Unit vectors that are square to one another, to within half a percent. */
typedef struct CurveAxes {
    float rows[3][3];
} CurveAxes;

/* Along those axes, or the part's own for NULL. It is empty for an item that has no radius. */
Bounds curve_item_bounds(const CurveItems *items, uint32_t index, const CurveAxes *axes);

/* Of its segment, and as long as the item. */
Vector curve_item_direction(const CurveItems *items, uint32_t index);
