/* Texture lookups, filtered by hand: image objects are few, optional and round differently on each device.
 * There are no mipmaps, since the pixel filter already averages over a pixel's footprint. */
#pragma once

#include "kernels/material/attributes.h"

enum {
    SRGB_SLOTS = 1 << TEXTURE_BASE_COLOUR | 1 << TEXTURE_EMISSION | 1 << TEXTURE_SPECULAR_COLOUR |
                 1 << TEXTURE_SPECULAR_GLOSSINESS | 1 << TEXTURE_DIFFUSE_TRANSMISSION_COLOUR |
                 1 << TEXTURE_SHEEN_COLOUR,
};

/* The two texels round a coordinate, and the weight of the second. */
typedef struct TexelPair {
    uint32_t first, second;
    float weight;
} TexelPair;

INLINE TexelPair texel_pair(float u, uint32_t size, uint32_t wrap, bool nearest) {
    if (wrap == WRAP_MIRROR)
        u = 1.0f - fabs(u - 2.0f * fast_floor(0.5f * u) - 1.0f);
    else if (wrap == WRAP_REPEAT)
        u -= fast_floor(u);
    float position = saturate(u) * (float)size - 0.5f, below = fast_floor(position);
    int first = (int)below, last = (int)size - 1;
    int before_first = wrap == WRAP_REPEAT ? last : 0, after_last = wrap == WRAP_REPEAT ? 0 : last;
    TexelPair pair = {(uint32_t)(first >= 0 ? first : before_first),
                      (uint32_t)(first < last ? first + 1 : after_last), position - below};
    if (nearest)
        pair.weight = pair.weight < 0.5f ? 0.0f : 1.0f;
    return pair;
}

INLINE float4 texel_value(uint32_t texel, GLOBAL const float *srgb_to_linear, bool srgb) {
    uint32_t r = texel & 0xffu, g = texel >> 8 & 0xffu, b = texel >> 16 & 0xffu;
    float3 colour = srgb ? FLOAT3(srgb_to_linear[r], srgb_to_linear[g], srgb_to_linear[b])
                         : FLOAT3((float)r, (float)g, (float)b) * (1.0f / 255.0f);
    return FLOAT4(colour, (float)(texel >> 24) * (1.0f / 255.0f));
}

OUTLINE float4 texture_filter(const KernelGlobals *kg, SurfacePoint point, GLOBAL const TextureSlot *slot,
                              bool srgb) {
    float3 uv = FLOAT3(surface_uv(kg, point, slot->uv_set), 1.0f);
    uint4 texture = ((GLOBAL const uint4 *)scene_at(kg, kg->scene->textures))[slot->image];
    TexelPair x = texel_pair(dot3(VECTOR(slot->transform[0]), uv), texture.y, slot->wrap_u, slot->nearest);
    TexelPair y = texel_pair(dot3(VECTOR(slot->transform[1]), uv), texture.z, slot->wrap_v, slot->nearest);
    GLOBAL const uint32_t *texels = scene_at(kg, texture.x);
    GLOBAL const uint32_t *upper = texels + y.first * texture.y, *lower = texels + y.second * texture.y;
    GLOBAL const float *table = material_tables(kg)->srgb_to_linear;
    return lerp4(
        lerp4(texel_value(upper[x.first], table, srgb), texel_value(upper[x.second], table, srgb), x.weight),
        lerp4(texel_value(lower[x.first], table, srgb), texel_value(lower[x.second], table, srgb), x.weight),
        y.weight);
}

INLINE bool is_textured(GLOBAL const Material *material, uint32_t slot) {
    return material->textured >> slot & 1;
}

/* White where the slot is empty. */
INLINE float4 texture_read(const KernelGlobals *kg, SurfacePoint point, GLOBAL const Material *material,
                           uint32_t slot) {
    if (!is_textured(material, slot))
        return FLOAT4(1.0f);
    return texture_filter(kg, point, material->textures + slot, SRGB_SLOTS >> slot & 1);
}

INLINE float4 base_colour_at(const KernelGlobals *kg, SurfacePoint point, GLOBAL const Material *material) {
    return FLOAT4(VECTOR(material->base_colour), material->base_colour[3]) *
           texture_read(kg, point, material, TEXTURE_BASE_COLOUR) * surface_colour(kg, point);
}

INLINE float3 emission_at(const KernelGlobals *kg, SurfacePoint point, GLOBAL const Material *material) {
    return VECTOR(material->emission) * texture_read(kg, point, material, TEXTURE_EMISSION).xyz;
}
