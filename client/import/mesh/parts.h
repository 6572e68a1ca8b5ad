/* Turns a model's faces or points into the parts of a scene's meshes, whose vertices have one index for all
 * their values and are floats. */
#pragma once

#include "client/import/mesh/materials.h"

typedef struct PartMaker {
    const Model *model; /* its colours are linear by now, and out of 1 */
    Bundle *bundle;     /* keeps the parts' arrays */
    Vector origin;      /* in the file's axes: the place that becomes a part's (0, 0, 0) */
    bool z_up;
    uint32_t *latest; /* a zeroed element for each position, in which the maker keeps notes */
} PartMaker;

/* From the file's axes to the scene's. */
Vector part_maker_turn(const PartMaker *maker, Vector vector);

PartNode part_of_faces(const PartMaker *maker, const FaceRun *runs, size_t run_count, WornMaterial material);

/* Spheres at those of the positions that are sound, of which there must be one. */
PartNode part_of_points(const PartMaker *maker, WornMaterial material);
