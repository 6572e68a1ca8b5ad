/* Builds the compressed wide BVH of kernels/scene_data.h over any items that have boxes. */
#pragma once

#include "worker/render/bvh_input.h"
#include "worker/render/pages.h"

typedef struct Bvh {
    Ref nodes;
    ARRAY(uint32_t) items; /* in leaf order; free `items.items` */
    uint32_t depth;
    Bounds bounds;
} Bvh;

/* Rounds each slot's box outward onto a grid that fits them all. That of an empty slot is BOUNDS_EMPTY. */
void bvh_node_set_boxes(BvhNode *node, const Bounds boxes[BVH_WIDTH]);

/* The nodes go into `section`. */
bool bvh_build(const BvhInput *input, Section *section, Bvh *bvh, Error *error);
