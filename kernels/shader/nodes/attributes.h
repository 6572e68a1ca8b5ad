/* Values that a part, an instance or an object has by name. */
#pragma once

#include "kernels/shader/grid_attribute.h"
#include "kernels/shader/node.h"

INLINE float3 attribute_vector(const ShaderPoint *point, uint32_t attribute) {
    return point_attribute(point, attribute).value.xyz;
}
INLINE float attribute_number(const ShaderPoint *point, uint32_t attribute) {
    return point_attribute(point, attribute).value.x;
}

NODE_FUNCTION(uv_map) {
    out->uv = attribute_vector(point, in->uvs);
}

NODE_FUNCTION(attribute) {
    AttributeValue found =
        point->rows ? point_attribute(point, in->values) : grid_attribute(kg, point, in->values);
    out->color = out->vector = found.value.xyz;
    out->fac = found.width > 2 ? average(found.value.xyz) : found.value.x;
    out->alpha = found.width ? found.value.w : 1.0f;
}

NODE_FUNCTION(color_attribute) {
    float4 colour = point_attribute(point, in->colours).value;
    out->color = colour.xyz;
    out->alpha = colour.w;
}

/* A part cannot have what this node and the next read, which spares them the code that interpolates. */
INLINE float4 own_attribute(const ShaderPoint *point, uint32_t attribute) {
    return instance_attribute(point, attribute >> ATTRIBUTE_INSTANCE_SHIFT).value;
}

NODE_FUNCTION(object_info) {
    out->location = position_to_world(kg, point_to_world(point).shift);
    out->color = own_attribute(point, in->colours).xyz;
    out->alpha = own_attribute(point, in->alphas).x;
    out->object_index = own_attribute(point, in->indices).x;
    out->material_index = in->pass_index;
    out->random = own_attribute(point, in->randoms).x;
}

NODE_FUNCTION(particle_info) {
    out->index = own_attribute(point, in->indices).x;
    out->random = own_attribute(point, in->randoms).x;
    out->age = own_attribute(point, in->ages).x;
    out->lifetime = own_attribute(point, in->lifetimes).x;
    out->location = own_attribute(point, in->locations).xyz;
    out->size = own_attribute(point, in->sizes).x;
    out->velocity = own_attribute(point, in->velocities).xyz;
    out->angular_velocity = own_attribute(point, in->spins).xyz;
}

/* As in Cycles, the thickness runs straight from point to point, though the radius follows the spline. */
INLINE float curve_thickness(const ShaderPoint *point) {
    GLOBAL const float4 *points = strand_points(point->strand) + point->segment;
    return 2.0f * lerp(points[0].w, points[1].w, point->barycentric.x) * point->radius_scale;
}

NODE_FUNCTION(curves_info) {
    if (!point_is_on_curve(point))
        return;
    out->is_strand = 1.0f;
    if (in->wants_intercept)
        out->intercept = attribute_number(point, in->intercepts);
    if (in->wants_length)
        out->length = attribute_number(point, in->lengths);
    if (in->wants_random)
        out->random = attribute_number(point, in->randoms);
    out->thickness = curve_thickness(point);
    float3 tangent = normalize_or(point->edges[0], FLOAT3(0.0f));
    out->tangent_normal =
        normalize_or(point->incoming - tangent * dot3(tangent, point->incoming), FLOAT3(0.0f));
}

NODE_FUNCTION(point_info) {
    if (!point_is_on_strand(point) || point_is_on_curve(point))
        return;
    out->position = position_to_world(kg, point->axis);
    out->radius = strand_points(point->strand)->w * point->radius_scale;
    if (in->wants_random)
        out->random = attribute_number(point, in->randoms);
}
