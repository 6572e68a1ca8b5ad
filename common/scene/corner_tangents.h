/* The tangents of a UV map that a shader graph reads. */
#pragma once

#include "common/scene/scene.h"

/* What finding them takes for each triangle, at the most. */
enum { CORNER_TANGENT_BYTES = 512 };

/* By MikkTSpace, with the bitangent's sign, on the domain of corners. `uvs` is one of the primitive's
 * attributes, at least two wide. It has no name; free its values. */
NamedAttribute corner_tangents(const Primitive *primitive, const NamedAttribute *uvs);
