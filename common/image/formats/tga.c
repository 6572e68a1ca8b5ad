/* Truevision's "TGA File Format Specification", version 2.0. OpenImageIO heeds neither the number of alpha
 * bits nor the order of columns, and counts a palette's entries from the wrong place. */
#include <string.h>

#include "common/image/formats/cursor.h"
#include "common/image/formats/decoders.h"

enum { KIND_PALETTE = 1, KIND_COLOUR, KIND_GREY };
enum { PACKET_REPEATS = 0x80, LONGEST_PACKET = 128 };

/* The extension area's "attributes type". Those before ALPHA_STRAIGHT say that there is no alpha. */
enum { ALPHA_NONE, ALPHA_STRAIGHT = 3, ALPHA_PREMULTIPLIED };

typedef struct Tga {
    Cursor cursor;
    uint32_t kind, bits, alpha;
    bool run_length, from_right, from_top;
    Bytes palette;
    uint32_t palette_first, palette_count, palette_bits;
    bool has_bad_index;
} Tga;

static uint32_t whole_bytes(uint32_t bits) {
    return (bits + 7) / 8;
}

static bool is_colour_depth(uint32_t bits) {
    return bits == 15 || bits == 16 || bits == 24 || bits == 32;
}

/* A file of version 2 may end with the place of an extension area, which has the last word on alpha. */
static uint32_t find_alpha(Bytes file, uint32_t alpha_bits) {
    static const char SIGNATURE[] = "TRUEVISION-XFILE.";
    enum { FOOTER_SIZE = 26, ATTRIBUTES_TYPE_AT = 494 };
    uint64_t area = 0;
    if (file.size > FOOTER_SIZE &&
        memcmp(file.data + file.size - sizeof SIGNATURE, SIGNATURE, sizeof SIGNATURE) == 0)
        area = cursor_take(&(Cursor){file, .bit = 8 * (file.size - FOOTER_SIZE)}, 32);
    if (area && area + ATTRIBUTES_TYPE_AT < file.size)
        return file.data[area + ATTRIBUTES_TYPE_AT];
    return alpha_bits ? ALPHA_STRAIGHT : ALPHA_NONE;
}

static bool read_header(Tga *tga, Image *image, Error *error) {
    Cursor *cursor = &tga->cursor;
    uint32_t name_size = cursor_take(cursor, 8), has_palette = cursor_take(cursor, 8);
    tga->kind = cursor_take(cursor, 3);
    tga->run_length = cursor_take(cursor, 5);
    tga->palette_first = cursor_take(cursor, 16);
    tga->palette_count = cursor_take(cursor, 16) * has_palette;
    tga->palette_bits = cursor_take(cursor, 8);
    cursor_skip(cursor, 32); /* its place on a screen */
    image->width = cursor_take(cursor, 16);
    image->height = cursor_take(cursor, 16);
    tga->bits = cursor_take(cursor, 8);
    tga->alpha = find_alpha(cursor->bytes, cursor_take(cursor, 4));
    tga->from_right = cursor_take(cursor, 1);
    tga->from_top = cursor_take(cursor, 1);
    cursor_skip(cursor, 2 + 8 * name_size);
    tga->palette = cursor_take_bytes(cursor, (uint64_t)tga->palette_count * whole_bytes(tga->palette_bits));
    bool known = tga->kind == KIND_COLOUR ? is_colour_depth(tga->bits) : tga->bits == 8 || tga->bits == 16;
    if (!known || (tga->kind == KIND_PALETTE && !is_colour_depth(tga->palette_bits)))
        return error_set(error, ERROR_INPUT, "the TGA image's header is damaged");
    return image_size_check(image->width, image->height, error);
}

static void unpack_colour(uint32_t value, uint32_t bits, uint8_t rgba[4]) {
    for (int i = 0; i < 3; i++)
        rgba[2 - i] = bits > 16 ? (uint8_t)(value >> 8 * i) : widen_to_byte(value >> 5 * i & 31, 5);
    rgba[3] = bits == 32 ? value >> 24 : bits == 16 && !(value >> 15) ? 0 : UINT8_MAX;
}

static void read_pixel(Tga *tga, uint8_t rgba[4]) {
    uint32_t value = cursor_take(&tga->cursor, 8 * whole_bytes(tga->bits));
    if (tga->kind == KIND_GREY) {
        memset(rgba, (uint8_t)value, 3);
        rgba[3] = tga->bits == 16 ? value >> 8 : UINT8_MAX;
    } else if (tga->kind == KIND_PALETTE) {
        uint32_t index = value - tga->palette_first, entry_bits = 8 * whole_bytes(tga->palette_bits);
        tga->has_bad_index |= index >= tga->palette_count;
        Cursor entry = {tga->palette, .bit = (uint64_t)index * entry_bits};
        unpack_colour(cursor_peek(&entry, entry_bits), tga->palette_bits, rgba);
    } else {
        unpack_colour(value, tga->bits, rgba);
    }
    if (tga->alpha < ALPHA_STRAIGHT)
        rgba[3] = UINT8_MAX;
    for (int i = 0; i < 3 && tga->alpha == ALPHA_PREMULTIPLIED && rgba[3]; i++)
        rgba[i] = rgba[i] < rgba[3] ? (rgba[i] * UINT8_MAX + rgba[3] / 2) / rgba[3] : UINT8_MAX;
}

/* Many writers let a packet run on into the next row. */
static void read_pixels(Tga *tga, Image *image) {
    uint8_t rgba[4] = {0};
    uint32_t left_in_packet = 0;
    bool repeats = false;
    for (size_t row = 0; row < image->height && !tga->cursor.overrun; row++) {
        size_t y = tga->from_top ? row : image->height - 1 - row;
        for (size_t column = 0; column < image->width; column++, left_in_packet--) {
            bool begins = !left_in_packet;
            if (begins) {
                uint32_t packet = tga->run_length ? cursor_take(&tga->cursor, 8) : 0;
                left_in_packet = packet % LONGEST_PACKET + 1;
                repeats = packet & PACKET_REPEATS;
            }
            if (begins || !repeats)
                read_pixel(tga, rgba);
            size_t x = tga->from_right ? image->width - 1 - column : column;
            memcpy((uint8_t *)image->pixels + (y * image->width + x) * 4, rgba, 4);
        }
    }
}

bool tga_decode(Bytes file, Image *image, Error *error) {
    Tga tga = {.cursor.bytes = file};
    if (!read_header(&tga, image, error))
        return false;
    bool may_be_whole = (uint64_t)image->width * image->height <= file.size * LONGEST_PACKET;
    if (may_be_whole) {
        image->pixels = memory_new(image_bytes(image), 1);
        read_pixels(&tga, image);
    }
    if (!may_be_whole || tga.cursor.overrun)
        return error_set(error, ERROR_INPUT, "the TGA image is cut off");
    return !tga.has_bad_index ||
           error_set(error, ERROR_INPUT, "the TGA image has a colour that its palette lacks");
}
