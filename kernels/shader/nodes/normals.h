/* Tangents, and the nodes that bend a normal. */
#pragma once

#include "kernels/shader/node.h"

/* Takes a direction from object space into the plane across the normal. */
INLINE float3 tangent_to_world(const ShaderPoint *point, float3 tangent) {
    float3 across = cross3(normal_to_world(point, tangent), point->normal);
    return cross3(point->normal, normalize_or(across, FLOAT3(0.0f)));
}

/* Round an axis through the middle of the generated coordinates. */
OUTLINE float3 radial_tangent(const ShaderPoint *point, uint32_t generated, uint32_t axis) {
    float3 place = point_generated(point, generated) - 0.5f;
    return tangent_to_world(point, axis == RADIAL_X   ? FLOAT3(0.0f, -place.z, place.y)
                                   : axis == RADIAL_Y ? FLOAT3(-place.z, 0.0f, place.x)
                                                      : FLOAT3(-place.y, place.x, 0.0f));
}

NODE_FUNCTION(tangent) {
    out->tangent = in->direction_type == TANGENT_RADIAL
                       ? radial_tangent(point, in->generated, in->axis)
                       : tangent_to_world(point, point_attribute(point, in->tangents).value.xyz);
}

/* As MikkTSpace has it, the normal is interpolated in object space, and the tangent is neither normalised nor
 * made square to it. The result is on the front of the surface, or 0 where there are no tangents. */
INLINE float3 from_tangent_space(const ShaderPoint *point, uint32_t tangents, float3 direction) {
    AttributeValue tangent = point_attribute(point, tangents);
    float3 normal = FLOAT3(0.0f);
    NO_UNROLL for (uint32_t corner = 0; corner < 3; corner++) normal +=
        normal_to_object(point, triangle_normal(point, corner_place(corner))) * corner_weight(point, corner);
    normal = normalize_or(normal, FLOAT3(0.0f));
    normal = point->front ? normal : -normal;
    Basis basis = {tangent.value.xyz, cross3(normal, tangent.value.xyz) * tangent.value.w, normal};
    return tangent.width ? normal_to_world(point, from_basis(basis, direction)) : FLOAT3(0.0f);
}

NODE_FUNCTION(normal_map) {
    float3 mapped = 2.0f * in->color - 1.0f;
    mapped.y = in->convention == CONVENTION_DIRECTX ? -mapped.y : mapped.y;
    if (in->space == NORMALS_BLENDER_OBJECT || in->space == NORMALS_BLENDER_WORLD)
        mapped *= FLOAT3(1.0f, -1.0f, -1.0f);
    if (in->space == NORMALS_TANGENT)
        mapped = from_tangent_space(
            point, in->tangents,
            FLOAT3(mapped.xy * in->strength, lerp(1.0f, mapped.z, saturate(in->strength))));
    else if (in->space == NORMALS_OBJECT || in->space == NORMALS_BLENDER_OBJECT)
        mapped = normal_to_world(point, mapped);
    mapped = normalize_or(point->front ? mapped : -mapped, point->normal);
    out->normal = in->space == NORMALS_TANGENT
                      ? mapped
                      : normalize_or(lerp3(point->normal, mapped, maxf(in->strength, 0.0f)), point->normal);
}

/* The normal of a surface that rises by `rise` over `width` of a footprint along each of its axes (Mikkelsen
 * 2010, "Bump mapping unparametrized surfaces on the GPU"). */
INLINE float3 bumped_normal(const ShaderPoint *point, float3 normal, float2 rise, float width) {
    Basis axes = footprint_axes(point);
    float3 gradient = cross3(axes.y, normal) * rise.x + cross3(normal, axes.x) * rise.y;
    float cosine = dot3(axes.z, normal), run = fabs(cosine) * width * point->ray.footprint;
    return run > 0.0f ? normalize_or(normal * run - (cosine < 0.0f ? -gradient : gradient), normal) : normal;
}

NODE_FUNCTION(bump) {
    float2 rise =
        (FLOAT2(in->height_x, in->height_y) - in->height) * (in->invert ? -in->distance : in->distance);
    float3 bumped = bumped_normal(point, in->normal, rise, in->filter_width);
    out->normal = normalize_or(lerp3(in->normal, bumped, maxf(in->strength, 0.0f)), in->normal);
}

NODE_FUNCTION(displacement) {
    float3 along = in->space == HEIGHT_OBJECT ? direction_to_world(point, normal_to_object(point, in->normal))
                                              : in->normal;
    out->displacement = along * ((in->height - in->midlevel) * in->scale);
}

/* In tangent space, it is the second component that lies along the normal. */
NODE_FUNCTION(vector_displacement) {
    float3 offset = (in->vector - in->midlevel) * in->scale;
    if (in->space == OFFSET_TANGENT) {
        AttributeValue found = point_attribute(point, in->tangents);
        float3 tangent = found.width ? (float3)found.value.xyz : normalize_or(point->edges[0], FLOAT3(0.0f));
        float3 normal = normal_to_object(point, point->normal);
        Basis basis = {tangent, normal,
                       normalize_or(cross3(normal, tangent), FLOAT3(0.0f)) *
                           (found.width ? found.value.w : 1.0f)};
        offset = from_basis(basis, offset);
    }
    out->displacement = in->space == OFFSET_WORLD ? offset : direction_to_world(point, offset);
}
