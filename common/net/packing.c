#include "common/net/packing.h"

#include <string.h>
#include <sys/param.h>

#include "common/job/film_layout.h"

/* Bits are moved eight bytes at a time, which may reach past a channel's end. */
enum { WORD = sizeof(uint32_t), HEADER = WORD + 1, LONGEST = BLOCK_PIXELS * WORD, SLACK = sizeof(uint64_t) };

static size_t body_size(uint32_t width) {
    return (size_t)width * BLOCK_PIXELS / 8;
}

size_t packing_bound(size_t blocks, uint32_t channels) {
    return blocks * channels * (HEADER + LONGEST) + SLACK;
}

static uint8_t *pack_channel(const uint8_t *first, size_t stride, uint8_t *out) {
    uint32_t values[BLOCK_PIXELS], least = UINT32_MAX, most = 0;
    for (size_t i = 0; i < BLOCK_PIXELS; i++)
        memcpy(&values[i], first + i * stride, WORD);
    for (size_t i = 0; i < BLOCK_PIXELS; i++) {
        least = MIN(least, values[i]);
        most = MAX(most, values[i]);
    }
    uint32_t width = most > least ? 32 - (uint32_t)__builtin_clz(most - least) : 0, held = 0;
    memcpy(out, &least, WORD);
    out[WORD] = (uint8_t)width;
    out += HEADER;
    uint64_t bits = 0;
    for (size_t i = 0; i < BLOCK_PIXELS && width; i++) {
        bits |= (uint64_t)(values[i] - least) << held;
        memcpy(out, &bits, sizeof bits);
        held += width;
        out += held / 8;
        bits >>= held & ~7U;
        held %= 8;
    }
    return out;
}

size_t packing_pack(Bytes pixels, uint32_t channels, uint8_t *packed) {
    size_t stride = (size_t)channels * WORD;
    uint8_t *out = packed;
    for (size_t block = 0; block < pixels.size; block += block_size(channels))
        for (size_t channel = 0; channel < stride; channel += WORD)
            out = pack_channel(pixels.data + block + channel, stride, out);
    return (size_t)(out - packed);
}

/* Takes one channel off the front of `rest`. */
static bool unpack_channel(Bytes *rest, uint8_t *first, size_t stride) {
    if (rest->size < HEADER)
        return false;
    uint32_t least, width = rest->data[WORD];
    size_t size = HEADER + body_size(width);
    if (width > 32 || rest->size < size)
        return false;
    uint8_t body[LONGEST + SLACK];
    memcpy(&least, rest->data, WORD);
    memcpy(body, rest->data + HEADER, body_size(width));
    memset(body + body_size(width), 0, SLACK);
    for (size_t i = 0, at = 0; i < BLOCK_PIXELS; i++, at += width) {
        uint64_t bits;
        memcpy(&bits, body + at / 8, sizeof bits);
        uint32_t value = least + (uint32_t)(bits >> at % 8 & ((1ULL << width) - 1));
        memcpy(first + i * stride, &value, WORD);
    }
    *rest = (Bytes){rest->data + size, rest->size - size};
    return true;
}

size_t packing_unpack(Bytes packed, uint32_t channels, uint8_t *pixels, size_t room) {
    size_t stride = (size_t)channels * WORD, size = 0;
    for (; packed.size; size += block_size(channels)) {
        if (room - size < block_size(channels))
            return 0;
        for (size_t channel = 0; channel < stride; channel += WORD)
            if (!unpack_channel(&packed, pixels + size + channel, stride))
                return 0;
    }
    return size;
}
