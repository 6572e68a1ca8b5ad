/* Where a primitive's vertices are at each step of a tree that deforms while the shutter is open. */
#pragma once

#include "common/scene/arrangement.h"

typedef struct Deformation {
    const Primitive *primitive;
    const Transform *transform; /* into the tree's space, in the middle of the shutter */
    const Instance *in_place;   /* whose own steps the vertices follow too; may be NULL */
    uint32_t step_count;        /* of the tree */
} Deformation;

/* The steps that a tree needs for it, which is 0 if it keeps its shape and its place. */
uint32_t deformation_step_count(const Primitive *primitive, const Instance *in_place);

Vector deformation_position(const Deformation *deformation, uint32_t vertex, uint32_t step);

/* Of a primitive that has normals. It is never zero. */
Vector deformation_normal(const Deformation *deformation, uint32_t vertex, uint32_t step);
