/* The items that a tree is built over, as their owner describes them. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "worker/render/vector.h"

typedef struct BvhInput {
    uint32_t item_count;
    double item_cost; /* of testing one, where a node costs 1 */
    const void *context;
    /* Returns false to leave the item out. */
    bool (*bound)(const void *context, uint32_t item, Bounds *box);
    /* The boxes of an item's two sides of a plane. Where this is NULL, items are never split. */
    void (*split)(const void *context, uint32_t item, int axis, float position, Bounds sides[2]);
    /* The surface that its boxes would have if it were cut without end. Needed with `split`. */
    double (*least_area)(const void *context, uint32_t item);
} BvhInput;
