/* Builds the tree that kernels/light/tree.h walks. */
#pragma once

#include "kernels/scene_data.h"
#include "worker/render/vector.h"

typedef struct LightLeaf {
    Bounds box;
    float axis[3]; /* the way that it faces; zero if it shines every way */
    float intensity;
    /* A triangle lies where dot(normal, point) is `level`. Any other emitter has a normal of zero. */
    float normal[3], level;
    uint32_t emitter;
} LightLeaf;

/* Fills 2 * count - 1 branches of such a tree, each followed by those within it. `count` must not be 0. */
void light_bounds_build(LightLeaf *leaves, uint32_t count, LightBranch *bounds);

/* Fills count - 1 nodes, and leaves `leaves` in the order of their ranks. */
void light_tree_build(LightLeaf *leaves, uint32_t count, LightNode *nodes);
