/* Texture lookups, filtered by hand: image objects are few, optional and round differently on each device.
 * There are no mipmaps, since the pixel filter already averages over a pixel's footprint. */
#pragma once

#include "kernels/material/attributes.h"
#include "kernels/material/texels.h"

/* The slots that hold colours, which are sRGB-encoded unless their texture is linear. */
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

/* IEEE 754's binary16. Negative numbers and NaN, whose bits are all above infinity's, count as 0. Infinity
 * becomes 65536, the least that could have overflowed. */
INLINE float half_value(uint32_t bits) {
    const uint32_t infinity = 0x7c00u, smallest_normal = 0x400u, bias_difference = (127 - 15) << 23;
    if (bits > infinity)
        return 0.0f;
    return bits < smallest_normal ? (float)bits * 0x1p-24f : uint_as_float((bits << 13) + bias_difference);
}

/* One channel of a texture that is deeper than 8 bits. It is not negative. */
INLINE float deep_channel(uint32_t bits, uint32_t type) {
    const uint32_t infinity = 0x7f800000u;
    if (type == TEXELS_FLOAT)
        return bits > infinity ? 0.0f : uint_as_float(bits);
    return type == TEXELS_HALF ? half_value(bits) : (float)bits * (1.0f / 65535.0f);
}

/* Between the table's entries a straight line is within 6e-6 of the curve, and needs no pow(). */
INLINE float srgb_decode(float encoded, GLOBAL const float *srgb_to_linear) {
    float position = saturate(encoded) * 255.0f, below = minf(fast_floor(position), 254.0f);
    return lerp(srgb_to_linear[(int)below], srgb_to_linear[(int)below + 1], position - below);
}

INLINE float4 deep_texel_value(uint4 channels, uint32_t type, GLOBAL const float *srgb_to_linear, bool srgb,
                               float max_colour) {
    float r = deep_channel(channels.x, type), g = deep_channel(channels.y, type),
          b = deep_channel(channels.z, type), alpha = deep_channel(channels.w, type);
    float3 colour = srgb ? FLOAT3(srgb_decode(r, srgb_to_linear), srgb_decode(g, srgb_to_linear),
                                  srgb_decode(b, srgb_to_linear))
                         : FLOAT3(minf(r, max_colour), minf(g, max_colour), minf(b, max_colour));
    return FLOAT4(colour, minf(alpha, 1.0f));
}

/* Only what gives light may exceed 1: any other slot holds a fraction or a direction. */
INLINE float max_colour_of(GLOBAL const Material *material, uint32_t slot) {
    return slot == TEXTURE_EMISSION || material->flags & MATERIAL_UNLIT ? MAX_TEXEL_VALUE : 1.0f;
}

OUTLINE float4 texture_filter(const KernelGlobals *kg, SurfacePoint point, GLOBAL const Material *material,
                              uint32_t slot_index) {
    GLOBAL const TextureSlot *slot = material->textures + slot_index;
    float3 uv = FLOAT3(surface_uv(kg, point, slot->uv_set), 1.0f);
    uint4 texture = texture_at(kg, slot->image);
    uint32_t width = texture.y, height = texture.z, type = texture.w & TEXELS_TYPE_MASK;
    bool srgb = SRGB_SLOTS >> slot_index & 1 && !(texture.w & TEXELS_LINEAR);
    TexelPair x = texel_pair(dot3(VECTOR(slot->transform[0]), uv), width, slot->wrap_u, slot->nearest);
    TexelPair y = texel_pair(dot3(VECTOR(slot->transform[1]), uv), height, slot->wrap_v, slot->nearest);
    GLOBAL const float *table = material_tables(kg)->srgb_to_linear;
    if (type != TEXELS_UINT8) {
        /* A loop, since this function is inlined many times over and most textures are of 8 bits. */
        float4 sum = FLOAT4(0.0f);
        NO_UNROLL
        for (uint32_t corner = 0; corner < 4; corner++) {
            uint4 texel =
                texel_channels(kg, texture, corner & 1 ? x.second : x.first, corner & 2 ? y.second : y.first);
            float weight =
                (corner & 2 ? y.weight : 1.0f - y.weight) * (corner & 1 ? x.weight : 1.0f - x.weight);
            sum += weight * deep_texel_value(texel, type, table, srgb, max_colour_of(material, slot_index));
        }
        return sum;
    }
    uint4 texels = byte_texel_square(kg, texture, UINT2(x.first, x.second), UINT2(y.first, y.second));
    return lerp4(lerp4(texel_value(texels.x, table, srgb), texel_value(texels.y, table, srgb), x.weight),
                 lerp4(texel_value(texels.z, table, srgb), texel_value(texels.w, table, srgb), x.weight),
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
    return texture_filter(kg, point, material, slot);
}

INLINE float4 base_colour_at(const KernelGlobals *kg, SurfacePoint point, GLOBAL const Material *material) {
    return FLOAT4(VECTOR(material->base_colour), material->base_colour[3]) *
           texture_read(kg, point, material, TEXTURE_BASE_COLOUR) * surface_colour(kg, point);
}

INLINE float3 emission_at(const KernelGlobals *kg, SurfacePoint point, GLOBAL const Material *material) {
    return VECTOR(material->emission) * texture_read(kg, point, material, TEXTURE_EMISSION).xyz;
}
