/* How a frame is cut up, and how its pixels lie in a result.
 *
 * Blocks are 8 by 8 pixels on the full frame's grid. Those that touch the region are numbered from 0, row by
 * row. A result holds whole blocks in that order, a block its 64 pixels row by row, and a pixel its channels
 * as floats: premultiplied RGBA, then albedo (3), world normal (3) and depth (1) where the film has them.
 * Pixels outside the region are 0. Every channel is the mean over the result's samples, but for depth: that
 * is the distance along the view axis of sample 0 alone (0 where it meets nothing), and 0 in later passes. */
#pragma once

#include "common/job/settings.h"

enum {
    BLOCK_SIDE = 8,
    BLOCK_PIXELS = BLOCK_SIDE * BLOCK_SIDE,
    PASS_MAX_SAMPLES = 1024,
    CHUNK_MAX_BLOCKS = 16384,
    DENOISED_PIXEL_SIZE = 4 * sizeof(float), /* a denoised result is RGBA alone */
};

typedef struct FilmLayout {
    Region region;             /* never empty */
    uint32_t block_x, block_y; /* of block 0, on the full frame's grid */
    uint32_t columns, rows;    /* in blocks */
    uint32_t channels;
    uint32_t albedo, normal, depth; /* the first channel of each; 0 where the film has none */
} FilmLayout;

/* A run of blocks in one pass. */
typedef struct ChunkRange {
    uint32_t first_block, block_count;
    uint32_t first_sample, sample_count;
} ChunkRange;

FilmLayout film_layout(const Settings *settings);

/* The bytes of one block of a result. */
static inline size_t block_size(uint32_t channels) {
    return sizeof(float) * BLOCK_PIXELS * channels;
}
