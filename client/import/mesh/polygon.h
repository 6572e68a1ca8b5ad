/* Cuts polygons into triangles. One may be concave, not quite flat, or have holes that are joined to its rim
 * by an edge that is walked both ways. One that crosses itself still gives its count of triangles. */
#pragma once

#include "client/import/mesh/model.h"

/* By Newell's method, so it suits any polygon. Its length is twice the area. */
Vector polygon_normal(const Model *model, const Face *face);

/* Writes two triangles fewer than the face has corners, wound as it is. They number its corners from 0. */
void polygon_triangulate(const Model *model, const Face *face, uint32_t (*triangles)[3]);
