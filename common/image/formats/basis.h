/* The two codecs of Basis Universal that glTF allows in a KTX2 file. Both code blocks of 4 by 4 texels, in
 * rows from the top. The caller gives an image of 8 bits its size and its pixels. */
#pragma once

#include <string.h>

#include "common/base/memory.h"
#include "common/image/image.h"

enum { BLOCK_SIDE_TEXELS = 4, BLOCK_TEXELS = 16, UASTC_BLOCK_BYTES = 16 };

typedef uint8_t TexelBlock[BLOCK_TEXELS][4];

static inline uint32_t blocks_across(uint32_t texels) {
    return (texels + BLOCK_SIDE_TEXELS - 1) / BLOCK_SIDE_TEXELS;
}

/* Copies `channel_count` channels from `first_channel` on, of those texels that lie within the image. */
static inline void block_store(Image *image, size_t column, size_t row, TexelBlock block, int first_channel,
                               int channel_count) {
    for (size_t i = 0; i < BLOCK_TEXELS; i++) {
        size_t x = column * BLOCK_SIDE_TEXELS + i % BLOCK_SIDE_TEXELS;
        size_t y = row * BLOCK_SIDE_TEXELS + i / BLOCK_SIDE_TEXELS;
        if (x < image->width && y < image->height)
            memcpy((uint8_t *)image->pixels + (y * image->width + x) * 4 + first_channel,
                   block[i] + first_channel, channel_count);
    }
}

/* These give false for damaged data. */

/* `blocks` must hold all of the image's. */
bool uastc_decode(const uint8_t *blocks, Image *image);

/* The first of the `image_count` images that BasisLZ's global data describes, from its level's data. A second
 * slice becomes alpha. */
bool etc1s_decode(Bytes global_data, uint64_t image_count, Bytes level, Image *image);
