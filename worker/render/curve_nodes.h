/* Builds the tree over a part's curves, of the CurveNodes in kernels/curve_data.h. */
#pragma once

#include "worker/render/bvh.h"
#include "worker/render/curve_items.h"

/* As bvh_build. */
bool curve_nodes_build(const CurveItems *items, Section *section, Bvh *bvh, Error *error);
