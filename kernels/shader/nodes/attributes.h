/* Values that a part, an instance or an object has by name. */
#pragma once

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
    AttributeValue found = point_attribute(point, in->values);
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
    out->location = position_to_world(kg, matrix_apply(point->instance->to_world, FLOAT3(0.0f)));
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
