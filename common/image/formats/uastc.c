/* UASTC, as the Khronos Data Format Specification 1.4 has it. A block gives each of up to three subsets of
 * its texels two colours, and each texel a weight between those of its subset. */
#include "common/image/formats/basis.h"
#include "common/image/formats/cursor.h"

enum { MAX_SUBSETS = 3, MAX_ENDPOINT_VALUES = 18, SOLID = 0, GREY_AND_ALPHA = 2 };

/* For each texel, its subset. These are the partitions that ASTC has in common with BC7. */
typedef char Pattern[BLOCK_TEXELS + 1];

static const Pattern WHOLE[] = {"0000000000000000"};
static const Pattern HALVES[] = {
    "0011001100110011", "0001000100010001", "1000100010001000", "0001001100110111", "1111111011101100",
    "0011011101111111", "1110110010000000", "1111111011001000", "0000000000010011", "1100100000000000",
    "0000000101111111", "1111111111101000", "1110100000000000", "1111111100000000", "0000111111111111",
    "1111111111110000", "1000111011111111", "1111111101110001", "0111001100010000", "0011000100000000",
    "0000100011001110", "1111111101110011", "1000110011001110", "0011000100010000", "1111011101110011",
    "0110011001100110", "1111000000001111", "1010101010101010", "1111000011110000", "1001001101101100"};
static const Pattern THIRDS[] = {"0000000011221122", "1111111100002222", "1111000000002222",
                                 "1111222200000000", "1120112011201120", "0112011201120112",
                                 "0211021102110211", "2000200021112111", "2012201220122012",
                                 "1111000022221111", "0022001100110022"};
static const Pattern MERGED_THIRDS[] = {
    "0000111100000000", "0010001000100010", "1100110010000000", "0000000100110011", "1111111100001111",
    "0100010001000100", "0001001111111111", "0111001100110011", "1100000000111100", "0111011100000000",
    "0000000011101110", "1100000000001100", "0111001100000000", "0000000111111111", "1111111111110110",
    "1100110011001000", "1111111110001000", "0011011011001000", "1111011100000000"};

typedef struct Mode {
    uint8_t code, code_bits, hint_bits; /* hints serve only those who transcode */
    uint8_t channels, subsets, planes;
    uint8_t base, endpoint_bits; /* an endpoint is a digit in base 1, 3 or 5, and so many bits */
    uint8_t weight_bits, pattern_bits, pattern_count;
    const Pattern *patterns;
} Mode;

#define PATTERNS(bits, table) bits, COUNT_OF(table), table

/* clang-format off */
static const Mode MODES[] = {
    {0x01, 4, 15, 3, 1, 1, 3, 6, 4, PATTERNS(0, WHOLE)},
    {0x35, 6, 15, 3, 1, 1, 1, 8, 2, PATTERNS(0, WHOLE)},
    {0x1d, 5, 15, 3, 2, 1, 1, 4, 3, PATTERNS(5, HALVES)},
    {0x03, 5, 15, 3, 3, 1, 3, 2, 2, PATTERNS(4, THIRDS)},
    {0x13, 5, 15, 3, 2, 1, 5, 3, 2, PATTERNS(5, HALVES)},
    {0x0b, 5, 15, 3, 1, 1, 1, 8, 3, PATTERNS(0, WHOLE)},
    {0x1b, 5, 15, 3, 1, 2, 5, 5, 2, PATTERNS(0, WHOLE)},
    {0x07, 5, 15, 3, 2, 1, 5, 3, 2, PATTERNS(5, MERGED_THIRDS)},
    {0x17, 5, .channels = SOLID},
    {0x0f, 5, 23, 4, 2, 1, 1, 4, 2, PATTERNS(5, HALVES)},
    {0x02, 3, 17, 4, 1, 1, 3, 4, 4, PATTERNS(0, WHOLE)},
    {0x00, 2, 17, 4, 1, 2, 3, 4, 2, PATTERNS(0, WHOLE)},
    {0x06, 3, 17, 4, 1, 1, 3, 6, 3, PATTERNS(0, WHOLE)},
    {0x1f, 5, 23, 4, 1, 2, 1, 8, 1, PATTERNS(0, WHOLE)},
    {0x0d, 5, 23, 4, 1, 1, 1, 8, 2, PATTERNS(0, WHOLE)},
    {0x05, 7, 23, 2, 1, 1, 1, 8, 4, PATTERNS(0, WHOLE)},
    {0x15, 6, 23, 2, 2, 1, 1, 8, 2, PATTERNS(5, HALVES)},
    {0x25, 6, 23, 2, 1, 2, 1, 8, 2, PATTERNS(0, WHOLE)},
    {0x09, 4, 15, 3, 1, 1, 1, 5, 5, PATTERNS(0, WHOLE)},
};
/* clang-format on */

static const Mode *take_mode(Cursor *bits) {
    uint32_t start = cursor_peek(bits, 8);
    for (const Mode *mode = MODES; mode < MODES + COUNT_OF(MODES); mode++)
        if (start % (1u << mode->code_bits) == mode->code) {
            cursor_skip(bits, mode->code_bits + mode->hint_bits);
            return mode;
        }
    return NULL;
}

/* ASTC's endpoint unquantisation. The lowest bit mirrors the value, the other bits are spread over nine, and
 * the digit steps between those. */
static uint8_t unquantise_endpoint(const Mode *mode, uint32_t digit, uint32_t bits) {
    if (mode->base == 1)
        return widen_to_byte(bits, mode->endpoint_bits);
    uint32_t mirror = bits & 1 ? 0x1ff : 0, rest = bits >> 1, spread, step;
    switch (mode->endpoint_bits) {
    case 2:
        spread = rest * 0x116, step = 93;
        break;
    case 3:
        spread = rest << 7 | rest << 1 | rest >> 1, step = 26;
        break;
    case 4:
        spread = rest << 6 | rest, step = 22;
        break;
    case 5:
        spread = rest << 5 | rest >> 3, step = 6;
        break;
    default:
        spread = rest << 4 | rest >> 4, step = 5;
    }
    return (uint8_t)((mirror & 0x80) | ((digit * step + spread) ^ mirror) >> 2);
}

/* Five digits in base 3 are packed in 8 bits, and three in base 5 in 7. The last pack may have fewer. */
static void take_digits(Cursor *bits, uint32_t base, uint32_t count, uint32_t *digits) {
    static const uint8_t BASE_3_BITS[] = {0, 2, 4, 5, 7, 8};
    uint32_t per_pack = base == 3 ? 5 : 3;
    for (uint32_t i = 0, pack = 0; i < count; i++, pack /= base) {
        uint32_t in_pack = count - i < per_pack ? count - i : per_pack;
        if (i % per_pack == 0)
            pack = cursor_take(bits, base == 3 ? BASE_3_BITS[in_pack] : 7);
        digits[i] = pack % base;
    }
}

static void take_endpoints(Cursor *bits, const Mode *mode, uint8_t endpoints[MAX_SUBSETS][4][2]) {
    uint32_t digits[MAX_ENDPOINT_VALUES] = {0}, *digit = digits;
    if (mode->base > 1)
        take_digits(bits, mode->base, 2u * mode->channels * mode->subsets, digits);
    for (int subset = 0; subset < mode->subsets; subset++) {
        uint8_t read[4][2] = {[3] = {UINT8_MAX, UINT8_MAX}};
        for (int i = 0; i < 2 * mode->channels; i++)
            read[i / 2][i % 2] = unquantise_endpoint(mode, *digit++, cursor_take(bits, mode->endpoint_bits));
        for (int channel = 0; channel < 4; channel++)
            memcpy(endpoints[subset][channel], read[mode->channels == GREY_AND_ALPHA ? channel / 3 : channel],
                   2);
    }
}

/* From 0 to 64: the bits are repeated to fill six, and the upper half moves up by one. */
static uint32_t unquantise_weight(uint32_t value, int bits) {
    uint32_t wide = value << (6 - bits);
    for (int filled = bits; filled < 6; filled *= 2)
        wide |= wide >> filled;
    return wide + (wide > 32);
}

static bool decode_block(Cursor *bits, TexelBlock texels) {
    const Mode *mode = take_mode(bits);
    if (!mode)
        return false;
    if (mode->channels == SOLID) {
        uint32_t colour = cursor_take(bits, 32);
        for (int i = 0; i < BLOCK_TEXELS * 4; i++)
            texels[i / 4][i % 4] = (uint8_t)(colour >> 8 * (i % 4));
        return true;
    }
    uint32_t pattern = cursor_take(bits, mode->pattern_bits), seen_subsets = 0;
    if (pattern >= mode->pattern_count)
        return false;
    /* The channel that has weights of its own, where there are two planes of them. */
    uint32_t apart = mode->planes == 1 ? 4 : mode->channels == GREY_AND_ALPHA ? 3 : cursor_take(bits, 2);
    uint8_t endpoints[MAX_SUBSETS][4][2] = {0};
    take_endpoints(bits, mode, endpoints);
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        /* The first texel of a subset has no highest bit. */
        uint32_t subset = mode->patterns[pattern][i] - '0', weights[2] = {0};
        bool is_anchor = !(seen_subsets >> subset & 1);
        seen_subsets |= 1u << subset;
        for (int plane = 0; plane < mode->planes; plane++)
            weights[plane] =
                unquantise_weight(cursor_take(bits, mode->weight_bits - is_anchor), mode->weight_bits);
        for (uint32_t channel = 0; channel < 4; channel++) {
            const uint8_t *ends = endpoints[subset][channel];
            uint32_t weight = weights[channel == apart];
            texels[i][channel] = (uint8_t)((257 * (ends[0] * (64 - weight) + ends[1] * weight) + 32) >> 14);
        }
    }
    return true;
}

bool uastc_decode(const uint8_t *blocks, Image *image) {
    for (size_t row = 0; row < blocks_across(image->height); row++)
        for (size_t column = 0; column < blocks_across(image->width); column++, blocks += UASTC_BLOCK_BYTES) {
            TexelBlock texels;
            if (!decode_block(&(Cursor){.bytes = {blocks, UASTC_BLOCK_BYTES}}, texels))
                return false;
            block_store(image, column, row, texels, 0, 4);
        }
    return true;
}
