/* A texture's texels as they are stored, whether plainly or packed. Packing loses nothing, so the pixels do
 * not depend on which a device has. kernels/scene_data.h has the layouts. */
#pragma once

#include "kernels/globals.h"

/* A Texture, in one load. */
INLINE uint4 texture_at(const KernelGlobals *kg, uint32_t index) {
    return ((GLOBAL const uint4 *)scene_at(kg, kg->scene->textures))[index];
}

INLINE bool texture_is_packed(uint4 texture) {
    return HAS(MANY_PAGES) && texture.w & TEXELS_PACKED;
}

INLINE uint32_t packed_lane(GLOBAL const uint32_t *block, uint32_t lane, uint32_t texel) {
    uint32_t head = block[lane], base = head & LANE_BASE_MASK,
             bits = head >> LANE_BITS_SHIFT & LANE_BITS_MASK;
    if (!bits)
        return base;
    GLOBAL const uint32_t *word = block + (head >> LANE_PLACE_SHIFT) + texel * bits / 32;
    uint32_t shift = texel * bits % 32, excess = word[0] >> shift;
    if (shift + bits > 32)
        excess |= word[1] << (32 - shift);
    return base + (excess & ((1u << bits) - 1));
}

OUTLINE uint4 packed_channels(const KernelGlobals *kg, uint4 texture, uint32_t x, uint32_t y) {
    GLOBAL const Ref *blocks = scene_at(kg, texture.x);
    uint32_t columns = (texture.y + PACKED_SIDE - 1) / PACKED_SIDE;
    GLOBAL const uint32_t *block = scene_at(kg, blocks[y / PACKED_SIDE * columns + x / PACKED_SIDE]);
    uint32_t texel = y % PACKED_SIDE * PACKED_SIDE + x % PACKED_SIDE;
    uint4 channels = UINT4(0u);
    /* The channels go round, so that no index needs them to be in memory. */
    NO_UNROLL for (uint32_t lane = 0; lane < ((texture.w & TEXELS_TYPE_MASK) == TEXELS_FLOAT ? 8 : 4); lane++)
        channels =
            UINT4(channels.y, channels.z, channels.w, channels.x << 16 | packed_lane(block, lane, texel));
    return channels;
}

INLINE uint4 bytes_of(uint32_t word) {
    return UINT4(word & 0xffu, word >> 8 & 0xffu, word >> 16 & 0xffu, word >> 24);
}

/* The bits of each of a texel's four channels. Rows count from the top. */
INLINE uint4 texel_channels(const KernelGlobals *kg, uint4 texture, uint32_t x, uint32_t y) {
    if (texture_is_packed(texture))
        return packed_channels(kg, texture, x, y);
    GLOBAL const uint32_t *words = scene_at(kg, texture.x);
    uint32_t texel = y * texture.y + x, type = texture.w & TEXELS_TYPE_MASK;
    if (type == TEXELS_UINT8)
        return bytes_of(words[texel]);
    if (type == TEXELS_FLOAT)
        return ((GLOBAL const uint4 *)words)[texel];
    uint2 pair = ((GLOBAL const uint2 *)words)[texel];
    return UINT4(pair.x & 0xffffu, pair.x >> 16, pair.y & 0xffffu, pair.y >> 16);
}

/* The four texels of 8 bits where two columns cross two rows, each as a word, row by row. */
INLINE uint4 byte_texel_square(const KernelGlobals *kg, uint4 texture, uint2 columns, uint2 rows) {
    if (texture_is_packed(texture)) {
        uint4 square = UINT4(0u);
        NO_UNROLL for (uint32_t corner = 0; corner < 4; corner++) {
            uint4 texel = packed_channels(kg, texture, corner & 1 ? columns.y : columns.x,
                                          corner & 2 ? rows.y : rows.x);
            square =
                UINT4(square.y, square.z, square.w, texel.x | texel.y << 8 | texel.z << 16 | texel.w << 24);
        }
        return square;
    }
    GLOBAL const uint32_t *words = scene_at(kg, texture.x);
    GLOBAL const uint32_t *upper = words + rows.x * texture.y, *lower = words + rows.y * texture.y;
    return UINT4(upper[columns.x], upper[columns.y], lower[columns.x], lower[columns.y]);
}
