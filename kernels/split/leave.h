/* Where a ray leaves a surface that wears a graph. kernels/bvh/departure.h says why that is the surface
 * itself. */
#pragma once

#include "kernels/material/vertex.h"
#include "kernels/shader/point.h"

/* The vertex for a ray in that direction. One that might hit a neighbour still starts clear of the surface.
 */
INLINE Vertex vertex_leaving(const KernelGlobals *kg, Vertex vertex, Hit hit, const ShaderPoint *point,
                             float3 direction) {
    if (point_is_on_strand(point) ||
        !leaves_within_triangle(point->edges[0], point->edges[1], hit.barycentric, vertex.margin,
                                dot3(direction, vertex.face_normal)))
        return vertex;
    GLOBAL const Triangle *triangle = scene_at(kg, hit.triangle);
    vertex.left = primitive_key(object_id(kg, hit.object), triangle->id);
    vertex.margin = 0.0f;
    return vertex;
}
