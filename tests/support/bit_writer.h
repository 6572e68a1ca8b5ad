/* The opposite of common/image/formats/cursor.h, for tests that write their own input. */
#pragma once

#include "common/base/memory.h"

/* Start from {0}, and free the items of `bytes`. */
typedef struct BitWriter {
    ARRAY(uint8_t) bytes;
    size_t bit;
} BitWriter;

/* Past the value's 64 bits come zeros. */
static inline void put_bits(BitWriter *writer, uint64_t value, size_t count) {
    for (; count--; writer->bit++, value >>= 1) {
        if (writer->bit % 8 == 0)
            ARRAY_PUSH(&writer->bytes, 0);
        writer->bytes.items[writer->bit / 8] |= (value & 1) << writer->bit % 8;
    }
}

static inline void put_bytes(BitWriter *writer, const void *data, size_t size) {
    for (size_t i = 0; i < size; i++)
        put_bits(writer, ((const uint8_t *)data)[i], 8);
}

static inline Bytes written_bytes(const BitWriter *writer) {
    return (Bytes){writer->bytes.items, writer->bytes.count};
}

/* Appends what another has written, and frees that. */
static inline void put_written(BitWriter *writer, BitWriter *other) {
    put_bytes(writer, other->bytes.items, other->bytes.count);
    free(other->bytes.items);
}

/* From 0 to `count` - 1. The same on every system, as some tests know the results. */
static inline uint32_t draw(uint64_t *state, uint32_t count) {
    *state = *state * 6364136223846793005u + 1442695040888963407u; /* Knuth's MMIX */
    return (uint32_t)((*state >> 32) * count >> 32);
}
