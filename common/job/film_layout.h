/* How a frame is cut up, and how its pixels lie in a result.
 *
 * Blocks are 8 by 8 pixels on the full frame's grid. Those that touch the region are numbered from 0, row by
 * row. A result holds whole blocks in that order, a block its 64 pixels row by row, and a pixel its channels
 * as floats: premultiplied RGBA, then the AOVs of film_channels.h that the film has. Pixels outside the
 * region are 0. A channel is the mean over the result's samples, unless that table combines it otherwise. */
#pragma once

#include "common/job/settings.h"

enum {
    BLOCK_SIDE = 8,
    BLOCK_PIXELS = BLOCK_SIDE * BLOCK_SIDE,
    PASS_MAX_SAMPLES = 1024,                             /* all that a device's fixed-point sums can hold */
    CHUNK_MAX_BLOCKS = 16384,                            /* a path names its pixel in 20 bits */
    DENOISED_PIXEL_SIZE = RGBA_CHANNELS * sizeof(float), /* a denoised result is RGBA alone */
};

/* A row of film_channels.h. */
typedef struct AovRow {
    uint32_t components;
    AovCombination combination;
    AovPrecision precision;
    const char *exr_names[AOV_MAX_COMPONENTS];
} AovRow;

extern const AovRow AOV_ROWS[AOV_COUNT];

typedef struct FilmLayout {
    Region region;             /* never empty */
    uint32_t block_x, block_y; /* of block 0, on the full frame's grid */
    uint32_t columns, rows;    /* in blocks */
    uint32_t channels;
    uint32_t aovs[AOV_COUNT]; /* the first channel of each; 0 where the film has none */
} FilmLayout;

/* A run of blocks in one pass. */
typedef struct ChunkRange {
    uint32_t first_block, block_count;
    uint32_t first_sample, sample_count;
} ChunkRange;

/* The film has the AOVs that the settings ask for, and those that guide the denoiser if they ask for that.
 * Blender keeps its denoiser's guides among its own layers. */
FilmLayout film_layout(const Settings *settings);

/* That of a composited frame, which has its render passes among Blender's layers. */
FilmLayout film_without_render_passes(FilmLayout layout);

/* How the passes of one of a film's channels are combined. */
AovCombination film_combination(const FilmLayout *layout, uint32_t channel);

/* The bytes of one block of a result. */
static inline size_t block_size(uint32_t channels) {
    return sizeof(float) * BLOCK_PIXELS * channels;
}
