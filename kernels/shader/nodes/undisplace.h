/* Where a mesh has been displaced and has a bump too, that bump starts from the position and the normal as
 * they were, since the mesh has the displacement's slopes already. The output then moves the point back. */
#pragma once

#include "kernels/shader/node.h"

OUTLINE float3 offset_at(ShaderPoint *point, uint32_t offsets, float2 barycentric) {
    float2 own = point->barycentric;
    point->barycentric = barycentric;
    float3 offset = direction_to_world(point, point_attribute(point, offsets).value.xyz);
    point->barycentric = own;
    return offset;
}

INLINE float3 undisplaced_face_normal(ShaderPoint *point, uint32_t offsets) {
    float3 first = offset_at(point, offsets, corner_place(0));
    float3 across = cross3(point->edges[0] + first - offset_at(point, offsets, corner_place(1)),
                           point->edges[1] + first - offset_at(point, offsets, corner_place(2)));
    return dot3(cross3(point->edges[0], point->edges[1]), point->face_normal) < 0.0f ? -across : across;
}

/* Beside the point, it only gives the offset. */
NODE_FUNCTION(undisplace) {
    out->offset = offset_at(point, in->offsets, point->barycentric);
    if (point_is_shifted(point) || point_is_on_strand(point))
        return;
    point->position -= out->offset;
    float3 normal = point_is_smooth(point)
                        ? normal_to_world(point, point_attribute(point, in->normals).value.xyz) *
                              (point->front ? 1.0f : -1.0f)
                        : undisplaced_face_normal(point, in->offsets);
    point->normal = normalize_or(normal, point->normal);
    point->displaced = true;
}

/* As bumped_normal(), over the lengths that the two shifts had before the surface was stretched. `moved_x`
 * and `moved_y` are by how much more their ends were displaced than the point was. */
INLINE float3 undisplaced_bumped_normal(const ShaderPoint *point, float2 rise, float width, float3 moved_x,
                                        float3 moved_y) {
    Basis axes = footprint_axes(point);
    float run = width * point->ray.footprint, side = point->front ? 1.0f : -1.0f;
    float3 normal = point->normal, x = axes.x * run - moved_x * side, y = axes.y * run - moved_y * side;
    float3 gradient = cross3(y, normal) * rise.x + cross3(normal, x) * rise.y;
    float area = dot3(cross3(x, y), normal);
    return normalize_or(normal * fabs(area) - (area < 0.0f ? -gradient : gradient), normal);
}
