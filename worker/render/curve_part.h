/* The parts that hold curves and spheres, in the layout of kernels/curve_data.h. */
#pragma once

#include "worker/render/piece.h"

/* What parts_build does, for those of the pieces that have curves. A piece's radii are scaled by the mean of
 * its transform's scales. */
bool curve_parts_build(const PieceList *pieces, const Materials *materials, Section *section, PartList *parts,
                       Error *error);
