/* Random streams in version 1 of meshopt's attribute bitstream, each with the elements that it stands for. */
#pragma once

#include <string.h>
#include <sys/param.h>

#include "tests/support/bit_writer.h"

typedef struct RandomStream {
    BitWriter data;
    size_t count, stride;
    uint8_t *elements; /* the one before the first, and then `count` more */
} RandomStream;

static inline void random_stream_clear(RandomStream *stream) {
    free(stream->data.bytes.items);
    free(stream->elements);
}

/* One byte of what an element's four bytes add to those of the element before. */
static inline uint8_t coded_byte(const uint8_t *channel, size_t stride, unsigned mode, size_t byte) {
    uint32_t now, before;
    memcpy(&now, channel, 4), memcpy(&before, channel - stride, 4);
    if (mode % 16 == 2)
        return (uint8_t)(((uint64_t)(now ^ before) * 0x100000001u << mode / 16) >> (32 + 8 * byte));
    size_t shift = 8 * (mode ? byte / 2 * 2 : byte);
    uint32_t difference = (now >> shift) - (before >> shift), is_negative = difference >> (mode ? 15 : 7) & 1;
    return (uint8_t)((is_negative ? ~(difference << 1) : difference << 1) >> (8 * byte - shift));
}

static inline void put_group(BitWriter *writer, const uint8_t *values, unsigned bits) {
    unsigned ones = (1u << bits) - 1;
    for (unsigned i = 0; i < 16 && bits; i++)
        put_bits(writer, MIN(values[bits == 1 ? i : i ^ (8 / bits - 1)], ones), bits);
    for (unsigned i = 0; i < 16 && bits % 8; i++)
        put_bits(writer, values[i], values[i] >= ones ? 8 : 0);
}

/* Gives the control mode that it chose. */
static inline unsigned put_plane(BitWriter *writer, const uint8_t *plane, size_t count, uint64_t *seed) {
    static const uint8_t ZEROS[256], WIDTHS[] = {0, 1, 2, 4, 8};
    unsigned control = draw(seed, 4);
    control -= control == 2 && memcmp(plane, ZEROS, count) != 0;
    put_bytes(writer, plane, control == 3 ? count : 0);
    BitWriter header = {0}, groups = {0};
    for (size_t first = 0; control < 2 && first < count; first += 16) {
        unsigned choice = draw(seed, 4);
        choice += !control && !choice && memcmp(plane + first, ZEROS, 16) != 0;
        put_bits(&header, choice, 2);
        put_group(&groups, plane + first, WIDTHS[control + choice]);
    }
    put_written(writer, &header), put_written(writer, &groups);
    return control;
}

static inline RandomStream random_stream(uint64_t *seed) {
    RandomStream stream = {.count = 1 + draw(seed, 300)};
    size_t stride = stream.stride = 4 + 4 * (size_t)draw(seed, 12), block = MIN(8192 / stride / 16 * 16, 256);
    uint8_t *bytes = stream.elements = memory_new(stream.count + 1, stride), modes[12];
    for (size_t i = 0; i < (stream.count + 1) * stride; i++)
        bytes[i] = i < stride ? draw(seed, 256)
                              : bytes[i - stride] + draw(seed, 1 << i % stride % 5 * 2) - i % stride % 2;
    for (size_t i = 0; i < stride / 4; i++)
        modes[i] = draw(seed, 2) ? draw(seed, 2) : 2 + 16 * draw(seed, 8);
    put_bits(&stream.data, 0xa1, 8);
    for (size_t first = 0; first < stream.count; first += block) {
        BitWriter planes = {0};
        size_t count = MIN(block, stream.count - first);
        for (size_t byte = 0; byte < stride; byte++) {
            uint8_t plane[256] = {0};
            for (size_t i = 0; i < count; i++)
                plane[i] = coded_byte(bytes + (1 + first + i) * stride + byte / 4 * 4, stride,
                                      modes[byte / 4], byte % 4);
            put_bits(&stream.data, put_plane(&planes, plane, count, seed), 2);
        }
        put_written(&stream.data, &planes);
    }
    put_bits(&stream.data, 0, 8 * (24 - MIN(stride + stride / 4, 24)));
    put_bytes(&stream.data, bytes, stride);
    put_bytes(&stream.data, modes, stride / 4);
    return stream;
}
