/* Random TGA, DDS and KTX2 files, each with the pixels that it stands for. */
#pragma once

#include <string.h>
#include <zlib.h>
#include <zstd.h>

#include "common/image/image.h"
#include "tests/support/bit_writer.h"

typedef struct RandomImage {
    BitWriter file;
    Image image;
} RandomImage;

static inline RandomImage random_image_new(uint64_t *seed, PixelType type) {
    RandomImage made = {.image = {.width = 1 + draw(seed, 21), .type = type, .linear = type >= PIXEL_HALF}};
    made.image.height = 1 + draw(seed, 21);
    made.image.pixels = memory_new(image_bytes(&made.image), 1);
    return made;
}

static inline void random_image_clear(RandomImage *made) {
    free(made->file.bytes.items);
    free(made->image.pixels);
}

static inline uint8_t five_bits_as_byte(uint32_t value) {
    return (uint8_t)(value * 33 / 4);
}

/* Gives the stored value, and what it shows in `rgba`. */
static inline uint32_t random_tga_colour(uint64_t *seed, bool is_grey, uint32_t bits, bool has_alpha,
                                         uint8_t *rgba) {
    uint32_t value = draw(seed, UINT32_MAX);
    for (int i = 0; i < 3; i++)
        rgba[2 - i] = is_grey     ? (uint8_t)value
                      : bits > 16 ? (uint8_t)(value >> 8 * i)
                                  : five_bits_as_byte(value >> 5 * i & 31);
    rgba[3] = !has_alpha              ? 255
              : is_grey || bits == 32 ? (uint8_t)(value >> (bits - 8))
                                      : (value >> 15 & 1) * 255;
    return value;
}

static inline RandomImage random_tga(uint64_t *seed) {
    enum { PALETTE = 1, GREY = 3, ENTRIES = 5, FIRST_ENTRY = 7 };
    RandomImage made = random_image_new(seed, PIXEL_UINT8);
    uint32_t width = made.image.width, height = made.image.height, kind = 1 + draw(seed, 3),
             packed = draw(seed, 2);
    uint32_t bits = kind == GREY ? 8 + 8 * draw(seed, 2) : 16 + 8 * draw(seed, 3), order = draw(seed, 4);
    uint32_t alpha_bits = bits % 16 || draw(seed, 2) ? 0 : bits == 16 && kind != GREY ? 1 : 8;
    const uint32_t header[][2] = {{2, 8},
                                  {kind == PALETTE, 8},
                                  {kind + 8 * packed, 8},
                                  {FIRST_ENTRY, 16},
                                  {ENTRIES, 16},
                                  {bits, 8},
                                  {99, 32},
                                  {width, 16},
                                  {height, 16},
                                  {kind == PALETTE ? 8 : bits, 8},
                                  {alpha_bits, 4},
                                  {order, 4},
                                  {'i' | 'd' << 8, 16}};
    for (size_t i = 0; i < COUNT_OF(header); i++)
        put_bits(&made.file, header[i][0], header[i][1]);
    uint8_t colours[ENTRIES][4];
    uint32_t values[ENTRIES];
    for (int i = 0; i < ENTRIES; i++) {
        values[i] = random_tga_colour(seed, kind == GREY, bits, alpha_bits, colours[i]);
        put_bits(&made.file, values[i], kind == PALETTE ? bits : 0);
    }
    for (uint32_t at = 0, choice = 0; at < width * height;) {
        uint32_t run = 1 + draw(seed, width * height - at) % 128, repeats = packed && draw(seed, 2);
        put_bits(&made.file, run - 1 + 128 * repeats, packed ? 8 : 0);
        for (uint32_t i = 0; i < run; i++, at++) {
            if (!i || !repeats) {
                choice = draw(seed, ENTRIES);
                put_bits(&made.file, kind == PALETTE ? FIRST_ENTRY + choice : values[choice],
                         kind == PALETTE ? 8 : bits);
            }
            size_t x = order & 1 ? width - 1 - at % width : at % width,
                   y = order & 2 ? at / width : height - 1 - at / width;
            memcpy((uint8_t *)made.image.pixels + (y * width + x) * 4, colours[choice], 4);
        }
    }
    return made;
}

enum { KTX_NONE, KTX_BASIS_LZ, KTX_ZSTANDARD, KTX_ZLIB };
enum { KTX_PLAIN = 1, KTX_ETC1S = 163, KTX_UASTC = 166 };

/* It frees `global` and `level`, and compresses the latter as `scheme` says. */
static inline void put_ktx2(RandomImage *made, uint32_t format, uint32_t model, uint32_t scheme,
                            BitWriter *global, BitWriter *level) {
    enum { HEADER_SIZE = 104, DESCRIPTOR_SIZE = 44 };
    size_t plain_size = level->bytes.count, size = 2 * plain_size + 64;
    uint8_t *packed = memory_new(size, 1);
    if (scheme == KTX_ZSTANDARD)
        size = ZSTD_compress(packed, size, level->bytes.items, plain_size, 1);
    else if (scheme == KTX_ZLIB)
        compress(packed, &size, level->bytes.items, plain_size);
    else if (level->bytes.items)
        memcpy(packed, level->bytes.items, size = plain_size);
    const uint32_t words[] = {format, 1,      made->image.width, made->image.height, 0, 0, 1,
                              1,      scheme, HEADER_SIZE,       DESCRIPTOR_SIZE,    0, 0};
    const uint64_t places[] = {HEADER_SIZE + DESCRIPTOR_SIZE, global->bytes.count,
                               HEADER_SIZE + DESCRIPTOR_SIZE + global->bytes.count, size, plain_size};
    const uint32_t descriptor[DESCRIPTOR_SIZE / 4] = {
        DESCRIPTOR_SIZE, 0, 2 | (DESCRIPTOR_SIZE - 4) << 16, model | 0x10100, 0x303, 16, [7] = 0x037f0000};
    put_bytes(&made->file, "\xabKTX 20\xbb\r\n\x1a\n", 12);
    put_bytes(&made->file, words, sizeof words);
    put_bytes(&made->file, places, sizeof places);
    put_bytes(&made->file, descriptor, sizeof descriptor);
    put_written(&made->file, global);
    put_bytes(&made->file, packed, size);
    free(packed);
    free(level->bytes.items);
}

/* Of RGB or RGBA, at any depth. */
static inline RandomImage random_plain_ktx2(uint64_t *seed) {
    static const uint32_t FORMATS[][2] = {{29, 37}, {84, 91}, {90, 97}, {106, 109}};
    static const uint32_t ONES[] = {0xff, 0xffff, 0x3c00, 0x3f800000},
                          SCHEMES[] = {KTX_NONE, KTX_ZSTANDARD, KTX_ZLIB};
    PixelType type = draw(seed, 4);
    RandomImage made = random_image_new(seed, type);
    size_t size = pixel_type_size(type), has_alpha = draw(seed, 2);
    BitWriter level = {0};
    for (size_t i = 0; i < image_bytes(&made.image) / size; i++) {
        bool is_stored = has_alpha || i % 4 < 3;
        uint32_t value = is_stored ? draw(seed, ONES[type]) : ONES[type];
        put_bits(&level, value, is_stored ? 8 * size : 0);
        memcpy((uint8_t *)made.image.pixels + i * size, &value, size);
    }
    put_ktx2(&made, FORMATS[type][has_alpha], KTX_PLAIN, SCHEMES[draw(seed, 3)], &(BitWriter){0}, &level);
    return made;
}

/* Any bits make a block, but for one mode and the highest numbers of patterns. Its pixels are left black. */
static inline RandomImage random_uastc(uint64_t *seed, uint32_t side_in_blocks) {
    RandomImage made = {.image = {.width = 4 * side_in_blocks, .height = 4 * side_in_blocks}};
    BitWriter level = {0};
    for (uint32_t i = 0; i < side_in_blocks * side_in_blocks; i++) {
        uint64_t start = draw(seed, UINT32_MAX) | (uint64_t)draw(seed, UINT32_MAX - 1) << 32;
        start = start % 128 == 0x45 ? start - 0x40 : start;
        uint32_t code = start % 32, at = start % 64 == 0x15 ? 29 : code == 0x0f ? 28 : 20;
        uint64_t count = code == 0x03 ? 11 : code == 0x07 ? 19 : 30, mask = code == 0x03 ? 15 : 31;
        put_bits(&level, (start & ~(mask << at)) | (start >> at & mask) % count << at, 64);
        for (int half = 0; half < 2; half++)
            put_bits(&level, draw(seed, UINT32_MAX), 32);
    }
    put_ktx2(&made, 0, KTX_UASTC, KTX_ZSTANDARD, &(BitWriter){0}, &level);
    return made;
}

/* A Huffman code in which each of 256 symbols is its own 8 bits. Its lengths have a code of one symbol. */
static inline void put_flat_code(BitWriter *writer) {
    put_bits(writer, 256, 14);
    put_bits(writer, 6, 5);
    put_bits(writer, 1 << 15, 18);
    put_bits(writer, 0, 256);
}

static inline void put_symbol(BitWriter *writer, uint32_t symbol) {
    for (int bit = 7; bit >= 0; bit--)
        put_bits(writer, symbol >> bit, 1);
}

/* Block N has endpoint N and selector N. */
static inline RandomImage random_etc1s(uint64_t *seed) {
    static const int MODIFIERS[8][4] = {{-8, -2, 2, 8},       {-17, -5, 5, 17},    {-29, -9, 9, 29},
                                        {-42, -13, 13, 42},   {-60, -18, 18, 60},  {-80, -24, 24, 80},
                                        {-106, -33, 33, 106}, {-183, -47, 47, 183}};
    RandomImage made = random_image_new(seed, PIXEL_UINT8);
    size_t width = made.image.width, height = made.image.height, columns = (width + 3) / 4,
           count = columns * ((height + 3) / 4);
    BitWriter endpoints = {0}, selectors = {0}, codes = {0}, level = {0}, global = {0};
    for (int i = 0; i < 4; i++)
        put_flat_code(&endpoints), put_flat_code(&codes);
    put_bits(&endpoints, 0, 1), put_bits(&selectors, 4, 3), put_bits(&codes, 64, 13);
    uint32_t endpoint[4] = {0, 16, 16, 16};
    for (size_t block = 0; block < count; block++) {
        for (int i = 0; i < 4; i++) {
            uint32_t step = draw(seed, 32);
            endpoint[i] = (endpoint[i] + step) % (i ? 32 : 8);
            put_symbol(&endpoints, step);
        }
        if (block % columns % 2 == 0 && block / columns % 2 == 0)
            put_symbol(&level, 255);
        put_symbol(&level, block > 0), put_symbol(&level, block);
        for (size_t texel = 0; texel < 16; texel++) {
            size_t x = block % columns * 4 + texel % 4, y = block / columns * 4 + texel / 4,
                   shade = draw(seed, 4);
            put_bits(&selectors, shade, 2);
            for (int i = 0; i < 4 && x < width && y < height; i++)
                image_set_value(
                    &made.image, y * width + x, i,
                    i == 3 ? 1
                           : (five_bits_as_byte(endpoint[i + 1]) + MODIFIERS[endpoint[0]][shade]) / 255.0);
        }
    }
    const uint32_t words[] = {count | count << 16,
                              endpoints.bytes.count,
                              selectors.bytes.count,
                              codes.bytes.count,
                              0,
                              0,
                              0,
                              level.bytes.count,
                              0,
                              0};
    put_bytes(&global, words, sizeof words);
    put_written(&global, &endpoints), put_written(&global, &selectors), put_written(&global, &codes);
    put_ktx2(&made, 0, KTX_ETC1S, KTX_BASIS_LZ, &global, &level);
    return made;
}

/* Plain texels whose channels have 8 bits or more, described by masks, by a D3DFORMAT or by a DXGI_FORMAT. */
static inline RandomImage random_dds(uint64_t *seed) {
    enum { DX10 = 0x30315844 };
    static const struct {
        PixelType type;
        const char *order;        /* of the stored channels: 0 to 3, g for grey or x for padding */
        uint32_t format[7], dxgi; /* flags, a code, a count of bits and four masks */
    } KINDS[] = {
        {PIXEL_UINT8, "210", {0x40, 0, 24, 0xff0000, 0xff00, 0xff}, 0},
        {PIXEL_UINT8, "012x", {0x40, 0, 32, 0xff, 0xff00, 0xff0000, 0xff000000}, 0},
        {PIXEL_UINT8, "2103", {0x41, 0, 32, 0xff0000, 0xff00, 0xff, 0xff000000}, 0},
        {PIXEL_UINT8, "g3", {0x20001, 0, 16, 0xff, 0xff, 0xff, 0xff000000}, 0}, /* as Pillow has it */
        {PIXEL_UINT16, "g", {0x20000, 0, 16, 0xffff}, 0},
        {PIXEL_UINT16, "0123", {4, 36}, 0},
        {PIXEL_HALF, "0123", {4, 113}, 0},
        {PIXEL_FLOAT, "g", {4, 114}, 0},
        {PIXEL_UINT8, "210x", {4, DX10}, 93},
        {PIXEL_HALF, "01", {4, DX10}, 34},
        {PIXEL_FLOAT, "0123", {4, DX10}, 2},
    };
    const __typeof__(*KINDS) *kind = &KINDS[draw(seed, COUNT_OF(KINDS))];
    RandomImage made = random_image_new(seed, kind->type);
    uint32_t header[37] = {0x20534444,       124,       0x1007,           made.image.height,
                           made.image.width, [19] = 32, [32] = kind->dxgi};
    memcpy(header + 20, kind->format, sizeof kind->format);
    put_bytes(&made.file, header, kind->dxgi ? sizeof header : 128);
    size_t size = pixel_type_size(kind->type);
    uint8_t *to = made.image.pixels;
    for (uint32_t left = made.image.width * made.image.height; left; left--) {
        uint32_t rgba[4] = {[3] = pixel_type_one(kind->type)};
        for (const char *stored = kind->order; *stored; stored++) {
            uint32_t value = draw(seed, UINT32_MAX);
            put_bits(&made.file, value, 8 * size);
            for (int i = 0; i < 4; i++)
                rgba[i] = *stored == '0' + i || (*stored == 'g' && i < 3) ? value : rgba[i];
        }
        for (int i = 0; i < 4; i++)
            to = mempcpy(to, &rgba[i], size);
    }
    return made;
}
