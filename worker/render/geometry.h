/* A scene's meshes in the kernels' form, from one pose to the next.
 *
 * What stands still is set in place in one tree, which is the fastest to walk, unless copies of a mesh would
 * make it too large. Those meshes, and the ones that move, keep a tree of their own under a tree of objects.
 * What deforms is set in place in another tree, built for each frame. */
#pragma once

#include "common/scene/pose.h"
#include "worker/render/part.h"

/* Where a part stands. */
typedef struct Placement {
    const Part *part;
    Transform to_world;
    uint32_t first_emitter; /* as Object has it */
} Placement;

/* A mesh's own trees. */
typedef struct Shared {
    Vector centre; /* what was taken from its positions */
    size_t first_part, part_count;
    bool built;
} Shared;

typedef struct Geometry {
    const Materials *materials;
    uint32_t variant, playing;
    Section still, posed;
    PartList still_parts, posed_parts;
    size_t in_place_count; /* the first of the still parts are in world space */
    Shared *shared;        /* for each of the scene's meshes */
    bool *in_place;        /* for each instance */
    bool moves;

    /* Of the last pose. */
    Vector origin; /* in the scene's own space, of all that the kernels see */
    ARRAY(Placement) placements;
    uint32_t emitter_count;
    uint32_t surfaces, classes; /* every surface word's flags, and a bit for each class */
    Ref nodes, triangles, objects;
    uint32_t object_count;
    Hash motion;
    bool has_pose;
} Geometry;

/* Builds what every pose of the same animation and variant shares. Release it afterwards, even on failure. */
bool geometry_build(Geometry *geometry, const Materials *materials, const Pose *first, Error *error);

/* Builds the rest for one pose. It does no work where nothing has moved since the last. */
bool geometry_set_pose(Geometry *geometry, const Pose *pose, Error *error);

void geometry_release(Geometry *geometry);
