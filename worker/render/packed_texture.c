#include "worker/render/packed_texture.h"

#include <string.h>
#include <sys/param.h>

#include "common/base/parallel.h"

enum {
    BLOCK_TEXELS = PACKED_SIDE * PACKED_SIDE,
    MAX_LANES = 8,
    WORDS_PER_BIT = BLOCK_TEXELS / 32,
    ROW_WORDS = REF_UNIT / sizeof(uint32_t),
    MAX_BLOCK_WORDS = MAX_LANES * (1 + 16 * WORDS_PER_BIT),
};

/* So many rows of blocks are packed side by side, and then copied into the section in their order. */
enum { STRIPS_AT_ONCE = 64 };

typedef struct Block {
    uint32_t words[MAX_BLOCK_WORDS];
    uint32_t size; /* in words */
} Block;

typedef ARRAY(uint32_t) Strip;

typedef struct Packing {
    const Image *image;
    uint32_t columns, first_strip;
    Ref *table; /* until its strip is in the section, an entry counts from the strip's start */
    Strip strips[STRIPS_AT_ONCE];
} Packing;

static uint32_t lane_count(const Image *image) {
    return image->type == PIXEL_FLOAT ? MAX_LANES : 4;
}

static uint16_t lane_of(const Image *image, size_t texel, uint32_t lane) {
    if (image->type == PIXEL_UINT8)
        return ((const uint8_t *)image->pixels)[4 * texel + lane];
    size_t half = image->type == PIXEL_FLOAT ? 8 * texel + 2 * (lane % 4) + (lane < 4) : 4 * texel + lane;
    uint16_t value;
    memcpy(&value, (const uint8_t *)image->pixels + half * sizeof value, sizeof value);
    return value;
}

/* Gives the lane's head. Where an earlier lane has the same plane, as in a grey image, they share it. */
static uint32_t add_lane(Block *block, uint32_t lane, const uint16_t values[BLOCK_TEXELS]) {
    uint32_t min = UINT16_MAX, max = 0;
    for (size_t i = 0; i < BLOCK_TEXELS; i++) {
        min = MIN(min, values[i]);
        max = MAX(max, values[i]);
    }
    if (min == max)
        return min;
    uint32_t bits = 32 - __builtin_clz(max - min), *plane = block->words + block->size, *next = plane;
    uint64_t pending = 0;
    for (uint32_t i = 0, held = 0; i < BLOCK_TEXELS; i++) {
        pending |= (uint64_t)(values[i] - min) << held;
        if ((held += bits) >= 32) {
            *next++ = (uint32_t)pending;
            pending >>= 32;
            held -= 32;
        }
    }
    for (const uint32_t *head = block->words; head < block->words + lane; head++)
        if ((*head >> LANE_BITS_SHIFT & LANE_BITS_MASK) == bits &&
            memcmp(block->words + (*head >> LANE_PLACE_SHIFT), plane, (next - plane) * sizeof *plane) == 0)
            return min | (*head & ~(uint32_t)LANE_BASE_MASK);
    block->size += next - plane;
    return min | bits << LANE_BITS_SHIFT | (uint32_t)(plane - block->words) << LANE_PLACE_SHIFT;
}

/* Past the image's edges it repeats the last texels. */
static void pack_block(const Image *image, uint32_t column, uint32_t row, Block *block) {
    size_t texels[BLOCK_TEXELS];
    for (uint32_t i = 0; i < BLOCK_TEXELS; i++)
        texels[i] = (size_t)MIN(row * PACKED_SIDE + i / PACKED_SIDE, image->height - 1) * image->width +
                    MIN(column * PACKED_SIDE + i % PACKED_SIDE, image->width - 1);
    block->size = lane_count(image);
    for (uint32_t lane = 0; lane < lane_count(image); lane++) {
        uint16_t values[BLOCK_TEXELS];
        for (size_t i = 0; i < BLOCK_TEXELS; i++)
            values[i] = lane_of(image, texels[i], lane);
        block->words[lane] = add_lane(block, lane, values);
    }
    while (block->size % ROW_WORDS)
        block->words[block->size++] = 0;
}

/* A block that is the same as the one before it is stored once. */
static void pack_strip(void *context, size_t index) {
    Packing *packing = context;
    Strip strip = {0};
    uint32_t row = packing->first_strip + index;
    size_t last = 0;
    for (uint32_t column = 0; column < packing->columns; column++) {
        Block block;
        pack_block(packing->image, column, row, &block);
        if (!strip.items || strip.count - last != block.size ||
            memcmp(strip.items + last, block.words, block.size * sizeof(uint32_t)) != 0) {
            last = strip.count;
            for (uint32_t i = 0; i < block.size; i++)
                ARRAY_PUSH(&strip, block.words[i]);
        }
        packing->table[(size_t)row * packing->columns + column] = last / ROW_WORDS;
    }
    packing->strips[index] = strip;
}

static bool add_strips(Section *section, Packing *packing, uint32_t count, Error *error) {
    parallel_for(count, pack_strip, packing);
    bool added = true;
    for (uint32_t i = 0; i < count; i++) {
        Strip *strip = &packing->strips[i];
        Ref start = 0, *entries = packing->table + (size_t)(packing->first_strip + i) * packing->columns;
        added =
            added && section_add_copy(section, strip->items, strip->count * sizeof(uint32_t), &start, error);
        for (uint32_t column = 0; column < packing->columns; column++)
            entries[column] += start;
        free(strip->items);
    }
    return added;
}

bool packed_texture_add(Section *section, const Image *image, Ref *ref, Error *error) {
    uint32_t rows = howmany(image->height, PACKED_SIDE), columns = howmany(image->width, PACKED_SIDE);
    Packing packing = {image, columns, .table = NEW_ARRAY(Ref, (size_t)rows * columns)};
    bool added = true;
    for (; added && packing.first_strip < rows; packing.first_strip += STRIPS_AT_ONCE)
        added = add_strips(section, &packing, MIN(rows - packing.first_strip, STRIPS_AT_ONCE), error);
    added =
        added && section_add_copy(section, packing.table, (size_t)rows * columns * sizeof(Ref), ref, error);
    free(packing.table);
    return added;
}
