/* A graph's lookup in an image. As in Cycles, texels are blended as they are stored, times their alpha, and
 * the blend is then decoded from sRGB. */
#pragma once

#include "kernels/shader/node.h"

/* What Blender shows for an image or a tile that is not there. */
#define MISSING_IMAGE FLOAT4(1.0f, 0.0f, 1.0f, 1.0f)

/* Unlike a standard surface's, these may be negative. What is not finite counts as 0. */
INLINE float stored_channel(uint32_t bits, uint32_t type) {
    const uint32_t exponent = 0x7f800000u, half_sign = 0x8000u;
    if (type == TEXELS_FLOAT)
        return (bits & exponent) == exponent ? 0.0f : uint_as_float(bits);
    if (type == TEXELS_UINT16)
        return (float)bits * (1.0f / 65535.0f);
    return half_value(bits & ~half_sign) * (bits & half_sign ? -1.0f : 1.0f);
}

/* Cycles keeps the products as bytes, rounded down. */
INLINE float3 byte_times_alpha(uint4 texel) {
    uint3 products = UINT3(texel.x, texel.y, texel.z) * texel.w / 255u;
    return FLOAT3((float)products.x, (float)products.y, (float)products.z) * (1.0f / 255.0f);
}

INLINE float4 stored_texel(uint4 texel, uint32_t type, uint32_t flags) {
    float4 value =
        type == TEXELS_UINT8
            ? FLOAT4((float)texel.x, (float)texel.y, (float)texel.z, (float)texel.w) * (1.0f / 255.0f)
            : FLOAT4(stored_channel(texel.x, type), stored_channel(texel.y, type),
                     stored_channel(texel.z, type), stored_channel(texel.w, type));
    float3 colour = value.xyz * (flags & IMAGE_WAS_DIVIDED && value.w > 0.0f ? value.w : 1.0f);
    if (flags & IMAGE_STRAIGHT)
        colour = type == TEXELS_UINT8 ? byte_times_alpha(texel) : colour * value.w;
    return FLOAT4(colour, flags & IMAGE_OPAQUE ? 1.0f : value.w);
}

/* The texels along one axis that a lookup blends. */
typedef struct Taps {
    int first, size;
    float fraction;
} Taps;

/* `count` is 1, 2 or 4. The coordinate is first brought near the image, so that it fits an integer. */
INLINE Taps taps_around(float u, uint32_t size, uint32_t count, uint32_t extension) {
    bool tiles = extension == EXTENSION_REPEAT || extension == EXTENSION_MIRROR;
    u = clampf(tiles ? u - 2.0f * fast_floor(0.5f * u) : u, -3.0f, 4.0f);
    float position = u * (float)size - (count > 1 ? 0.5f : 0.0f), below = fast_floor(position);
    Taps taps = {(int)below - (count > 2), (int)size, position - below};
    return taps;
}

/* Negative where it lies outside a clipped image. */
INLINE int tap_texel(Taps taps, uint32_t tap, uint32_t extension) {
    int texel = taps.first + (int)tap;
    if (texel >= 0 && texel < taps.size)
        return texel;
    if (extension == EXTENSION_CLIP)
        return -1;
    if (extension == EXTENSION_EXTEND)
        return texel < 0 ? 0 : taps.size - 1;
    int period = 2 * taps.size, within = (texel + 4 * period) % period;
    if (within < taps.size)
        return within;
    return extension == EXTENSION_REPEAT ? within - taps.size : period - 1 - within;
}

/* Four taps have the weights of a cubic B-spline. */
INLINE float tap_weight(Taps taps, uint32_t tap, uint32_t count) {
    float t = 2 * tap < count ? 1.0f - taps.fraction : taps.fraction;
    if (count < 4)
        return count == 1 ? 1.0f : t;
    return (tap == 0 || tap == 3 ? t * t * t : 1.0f + 3.0f * t * (1.0f + t * (1.0f - t))) * (1.0f / 6.0f);
}

INLINE float4 blend_texels(const KernelGlobals *kg, GLOBAL const ShaderImage *image, float2 uv,
                           uint32_t interpolation, uint32_t extension) {
    uint4 texture = texture_at(kg, image->texture);
    uint32_t count = interpolation == LOOKUP_CLOSEST ? 1 : interpolation == LOOKUP_LINEAR ? 2 : 4;
    Taps across = taps_around(uv.x, texture.y, count, extension),
         up = taps_around(uv.y, texture.z, count, extension);
    float4 sum = FLOAT4(0.0f);
    NO_UNROLL for (uint32_t row = 0; row < count; row++) {
        int y = tap_texel(up, row, extension);
        float row_weight = tap_weight(up, row, count);
        NO_UNROLL for (uint32_t column = 0; column < count && y >= 0; column++) {
            int x = tap_texel(across, column, extension);
            if (x >= 0)
                sum += stored_texel(texel_channels(kg, texture, (uint32_t)x, (uint32_t)(up.size - 1 - y)),
                                    texture.w & TEXELS_TYPE_MASK, image->flags) *
                       (row_weight * tap_weight(across, column, count));
        }
    }
    return sum;
}

/* The curve of IEC 61966-2-1, which goes on past the end of the table. */
INLINE float from_srgb(const KernelGlobals *kg, float encoded) {
    return encoded > 1.0f ? pow((encoded + 0.055f) * (1.0f / 1.055f), 2.4f)
                          : srgb_decode(encoded, material_tables(kg)->srgb_to_linear);
}

/* Null where no tile lies at the tile's corner. */
INLINE GLOBAL const ShaderImage *find_tile(GLOBAL const ShaderImage *tiles, float2 corner) {
    float number = (float)FIRST_UDIM_TILE + corner.x + (float)UDIM_COLUMNS * corner.y;
    for (; tiles->number && corner.x >= 0.0f && corner.x < (float)UDIM_COLUMNS; tiles++)
        if ((float)tiles->number == number)
            return tiles;
    return 0;
}

/* `image` may be null. `interpolation` and `extension` are the choices of the Image Texture node. The colour
 * is linear, and is multiplied by an alpha that covers it unless that is wanted `apart`. */
OUTLINE float4 image_lookup(const KernelGlobals *kg, GLOBAL const ShaderImage *image, float2 uv,
                            uint32_t interpolation, uint32_t extension, bool apart) {
    if (image && image->number != NO_INDEX) {
        float2 corner = FLOAT2(fast_floor(uv.x), fast_floor(uv.y));
        image = find_tile(image, corner);
        uv -= corner;
    }
    if (!image)
        return MISSING_IMAGE;
    float4 blend = blend_texels(kg, image, uv, interpolation, extension);
    float3 colour = blend.xyz;
    if (apart && image->flags & IMAGE_ALPHA_COVERS && blend.w > 0.0f)
        colour *= reciprocal(blend.w);
    if (image->flags & IMAGE_SRGB)
        colour = FLOAT3(from_srgb(kg, colour.x), from_srgb(kg, colour.y), from_srgb(kg, colour.z));
    return FLOAT4(colour, blend.w);
}
