/* Reads numbers from bytes that cannot be trusted, lowest bit first.
 *
 * Past the end it gives zeros and sets `overrun`, so a decoder may read a whole record and test that once. */
#pragma once

#include "common/base/memory.h"

typedef struct Cursor {
    Bytes bytes;
    uint64_t bit;
    bool overrun;
} Cursor;

/* Up to 32 bits, without moving on. */
static inline uint32_t cursor_peek(const Cursor *cursor, unsigned count) {
    uint64_t window = 0, first = cursor->bit / 8;
    for (unsigned i = 0; i <= sizeof(uint32_t) && first + i < cursor->bytes.size; i++)
        window |= (uint64_t)cursor->bytes.data[first + i] << 8 * i;
    return (uint32_t)(window >> cursor->bit % 8 & ((UINT64_C(1) << count) - 1));
}

static inline void cursor_skip(Cursor *cursor, uint64_t bits) {
    cursor->bit += bits;
    cursor->overrun |= cursor->bit > 8 * (uint64_t)cursor->bytes.size;
}

static inline uint32_t cursor_take(Cursor *cursor, unsigned count) {
    uint32_t value = cursor_peek(cursor, count);
    cursor_skip(cursor, count);
    return value;
}

static inline uint64_t cursor_take_64(Cursor *cursor) {
    uint64_t low = cursor_take(cursor, 32);
    return low | (uint64_t)cursor_take(cursor, 32) << 32;
}

/* A part of the cursor's bytes, wherever the cursor stands. It is empty on an overrun. */
static inline Bytes cursor_slice(Cursor *cursor, uint64_t offset, uint64_t size) {
    if (offset <= cursor->bytes.size && size <= cursor->bytes.size - offset)
        return (Bytes){cursor->bytes.data + offset, size};
    cursor->overrun = true;
    return (Bytes){cursor->bytes.data, 0};
}

/* The cursor must stand at the start of a byte. */
static inline Bytes cursor_take_bytes(Cursor *cursor, uint64_t size) {
    Bytes bytes = cursor_slice(cursor, cursor->bit / 8, size);
    cursor_skip(cursor, 8 * (uint64_t)bytes.size);
    return bytes;
}

/* Widens a value of 4 to 8 bits to a byte, so that the largest becomes 255. */
static inline uint8_t widen_to_byte(uint32_t value, unsigned bits) {
    return (uint8_t)(value << (8 - bits) | value >> (2 * bits - 8));
}
