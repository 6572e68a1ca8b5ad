/* A part is one tree of triangles, or of curves, in the kernels' form: a mesh, or many meshes set in their
 * places. */
#pragma once

#include "worker/render/piece.h"

/* Appends a part for the triangles and one for the curves; more where they would overfill a buffer, and none
 * where there are none. Whatever this reads of a piece or a material must be in trees.c's key. */
bool parts_build(const PieceList *pieces, const Materials *materials, Section *section, PartList *parts,
                 Error *error);

void parts_free(PartList *parts);
