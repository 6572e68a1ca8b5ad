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

/* The nodes go into `section`. */
bool bvh_build(const BvhInput *input, Section *section, Bvh *bvh, Error *error);
