#include "common/image/formats/huffman.h"

#include <string.h>

static Huffman huffman_of_lengths(const uint8_t *lengths, uint32_t count) {
    Huffman table = {.symbols = NEW_ARRAY(uint16_t, count)};
    uint16_t *next = table.symbols;
    for (int length = 1; length <= HUFFMAN_MAX_BITS; length++)
        for (uint32_t symbol = 0; symbol < count; symbol++)
            if (lengths[symbol] == length) {
                *next++ = (uint16_t)symbol;
                table.counts[length]++;
            }
    return table;
}

/* `rank` is the code so far, less the first code of its length. */
uint32_t huffman_take(Cursor *bits, const Huffman *table) {
    uint32_t window = cursor_peek(bits, HUFFMAN_MAX_BITS), rank = 0, shorter = 0;
    for (int length = 1; length <= HUFFMAN_MAX_BITS; length++, window >>= 1) {
        rank = 2 * rank + (window & 1);
        if (rank < table->counts[length]) {
            cursor_skip(bits, length);
            return table->symbols[shorter + rank];
        }
        rank -= table->counts[length];
        shorter += table->counts[length];
    }
    bits->overrun = true;
    return 0;
}

static Huffman read_code_of_lengths(Cursor *bits) {
    static const uint8_t ORDER[] = {17, 18, 19, 20, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15, 16};
    uint8_t lengths[sizeof ORDER] = {0};
    uint32_t count = cursor_take(bits, 5);
    bits->overrun |= count > sizeof ORDER;
    for (uint32_t i = 0; i < count && !bits->overrun; i++)
        lengths[ORDER[i]] = (uint8_t)cursor_take(bits, 3);
    return huffman_of_lengths(lengths, sizeof ORDER);
}

Huffman huffman_read(Cursor *bits) {
    /* The symbols past the longest length stand for runs: of zeros, or of the length before. */
    static const struct {
        uint8_t extra_bits, shortest;
        bool repeats;
    } RUNS[] = {{3, 3, false}, {7, 11, false}, {2, 3, true}, {7, 7, true}};
    uint32_t count = cursor_take(bits, 14);
    if (!count)
        return (Huffman){0};
    Huffman code = read_code_of_lengths(bits);
    uint8_t *lengths = NEW_ARRAY(uint8_t, count);
    for (uint32_t filled = 0; filled < count && !bits->overrun;) {
        uint32_t length = huffman_take(bits, &code), run = 1;
        if (length > HUFFMAN_MAX_BITS) {
            uint32_t kind = length - HUFFMAN_MAX_BITS - 1;
            run = RUNS[kind].shortest + cursor_take(bits, RUNS[kind].extra_bits);
            length = RUNS[kind].repeats && filled ? lengths[filled - 1] : 0;
        }
        bits->overrun |= run > count - filled;
        if (!bits->overrun)
            memset(lengths + filled, (int)length, run);
        filled += run;
    }
    Huffman table = huffman_of_lengths(lengths, count);
    free(lengths);
    free(code.symbols);
    return table;
}
