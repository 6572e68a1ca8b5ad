/* A scene's meshes in the kernels' form, from one pose to the next.
 *
 * What stands still is set in place in one tree, which is the fastest to walk, unless copies of a mesh would
 * make it too large. Those meshes, and the ones that move, keep a tree of their own under a tree of objects.
 * What deforms is set in place in another tree, built for each frame.
 *
 * Snapshots share the still trees and their pages, which therefore must not depend on what a snapshot marks
 * as varying. The tree of a mesh that changes is shared by itself, and copied into the pages of each pose. */
#pragma once

#include "worker/render/motions.h"
#include "worker/render/trees.h"

/* Where a part stands. */
typedef struct Placement {
    const Part *part;
    Transform to_world;
    uint32_t first_emitter;  /* as Object has it */
    uint32_t first_instance; /* as Graphs.first_instances has it */
} Placement;

typedef ARRAY(Placement) Placements;

/* A mesh's own trees. */
typedef struct MeshTrees {
    Vector centre; /* what was taken from its positions */
    bool wanted;
    const Trees *changing;         /* NULL where they are among the still trees */
    size_t group;                  /* among those */
    size_t first_part, part_count; /* among the still parts or the copied ones */
} MeshTrees;

typedef struct Geometry {
    const Materials *materials;
    uint32_t variant, playing;
    const Trees *still; /* its first group is what is set in place, in world space */
    Section posed;
    PartList copied_parts, posed_parts; /* of the meshes that change, and of what deforms */
    MeshTrees *meshes;                  /* for each of the scene's */
    bool *in_place;                     /* for each instance */
    bool moves;

    /* Of the last pose. */
    Vector origin;         /* in the scene's own space, of all that the kernels see */
    Placements placements; /* of the parts whose emitters are sampled */
    uint32_t emitter_count;
    uint32_t surfaces, classes; /* every surface word's flags, and a bit for each class */
    bool has_curves;
    Ref nodes, triangles, objects, material_table;
    uint32_t object_count;
    Graphs graphs;   /* but for what the view and the settings decide */
    Motions motions; /* while the pose is being set */
    Shutter shutter;
    Hash motion;
    bool has_pose;
} Geometry;

/* Builds what every pose of the same animation and variant shares. Release it afterwards, even on failure. */
bool geometry_build(Geometry *geometry, const Materials *materials, const Pose *first, Error *error);

/* Builds the rest for one pose. It does no work where nothing has moved since the last. */
bool geometry_set_pose(Geometry *geometry, const Pose *pose, Error *error);

void geometry_release(Geometry *geometry);
