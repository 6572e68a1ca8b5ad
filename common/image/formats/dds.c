/* Of plain texels, OpenImageIO refuses floats, cuts integers to 8 bits and takes a file that is cut off. */
#include "common/image/formats/dds.h"

#include <string.h>
#include <sys/param.h>

#include "common/image/formats/cursor.h"
#include "common/image/formats/decoders.h"

/* A file whose code is "DX10" has a further header, which begins with a DXGI_FORMAT. */
enum { HEADER_SIZE = 128, DX10_HEADER_SIZE = 20 };
enum {
    HEIGHT_AT = 12,
    WIDTH_AT = 16,
    FLAGS_AT = 80,
    CODE_AT = 84,
    BITS_AT = 88,
    MASKS_AT = 92,
    CAPS_AT = 112
};
enum { HAS_ALPHA = 0x1, IS_ALPHA = 0x2, HAS_CODE = 0x4, IS_RGB = 0x40, IS_LUMINANCE = 0x20000 };
enum { CUBE_MAP = 0x200, VOLUME = 0x200000 };

/* Each has three numbers, of which this is the typeless one. */
enum { BC1 = 70, BC2 = 73, BC4 = 79, BC5 = 82, BC6 = 94, BC7 = 97, NUMBERS_FOR_EACH = 3 };

/* The channels are listed from the lowest bit. L is grey, and X is padding. */
static const struct {
    uint32_t first_dxgi, last_dxgi, code; /* the third is a D3DFORMAT, or 0 */
    const char *channels;
    bool is_float;
} PLAIN_FORMATS[] = {
    {2, 2, 116, "R32G32B32A32", true},
    {6, 6, 0, "R32G32B32", true},
    {10, 10, 113, "R16G16B16A16", true},
    {16, 16, 115, "R32G32", true},
    {34, 34, 112, "R16G16", true},
    {41, 41, 114, "L32", true},
    {54, 54, 111, "L16", true},
    {11, 11, 36, "R16G16B16A16", false},
    {23, 24, 0, "R10G10B10A2", false},
    {27, 29, 0, "R8G8B8A8", false},
    {35, 35, 0, "R16G16", false},
    {48, 49, 0, "R8G8", false},
    {56, 56, 0, "L16", false},
    {60, 61, 0, "L8", false},
    {65, 65, 0, "A8", false},
    {85, 85, 0, "B5G6R5", false},
    {86, 86, 0, "B5G5R5A1", false},
    {87, 87, 0, "B8G8R8A8", false},
    {88, 88, 0, "B8G8R8X8", false},
    {90, 91, 0, "B8G8R8A8", false},
    {92, 93, 0, "B8G8R8X8", false},
    {115, 115, 0, "B4G4R4A4", false},
};

/* Where red, green, blue and alpha lie in a texel. One that is absent has no width. */
typedef struct Layout {
    uint32_t bits;
    uint32_t shifts[4], widths[4];
    bool is_float;
} Layout;

/* 0 past the end of the file. */
static uint32_t word_at(Bytes file, uint64_t offset) {
    return cursor_peek(&(Cursor){file, .bit = 8 * offset}, 32);
}

static bool code_begins(Bytes file, const char *start) {
    return file.size >= HEADER_SIZE && word_at(file, FLAGS_AT) & HAS_CODE &&
           memcmp(file.data + CODE_AT, start, strlen(start)) == 0;
}

/* 0 without the further header. */
static uint32_t dxgi_format(Bytes file) {
    return code_begins(file, "DX10") ? word_at(file, HEADER_SIZE) : 0;
}

static size_t header_size(Bytes file) {
    return HEADER_SIZE + (code_begins(file, "DX10") ? DX10_HEADER_SIZE : 0);
}

static Layout layout_named(const char *channels, bool is_float) {
    Layout layout = {.is_float = is_float};
    for (char *end; *channels; channels = end) {
        uint32_t width = strtoul(channels + 1, &end, 10);
        for (int i = 0; i < 4; i++)
            if (*channels == "RGBA"[i] || (*channels == 'L' && i < 3))
                layout.shifts[i] = layout.bits, layout.widths[i] = width;
        layout.bits += width;
    }
    return layout;
}

/* Pillow writes a grey image's masks as if its texels had 32 bits, so those wrap round. */
static Layout layout_of_masks(Bytes file) {
    uint32_t flags = word_at(file, FLAGS_AT), bits = word_at(file, BITS_AT);
    if (!(flags & (IS_RGB | IS_LUMINANCE | IS_ALPHA)) || !bits || bits % 8 || bits > 32)
        return (Layout){0};
    Layout layout = {.bits = bits};
    for (int i = 0; i < (flags & (HAS_ALPHA | IS_ALPHA) ? 4 : 3); i++) {
        uint32_t mask = word_at(file, MASKS_AT + 4 * (flags & IS_LUMINANCE && i < 3 ? 0 : i));
        layout.shifts[i] = mask ? __builtin_ctz(mask) % bits : 0;
        layout.widths[i] = __builtin_popcount(mask);
    }
    return layout;
}

/* It has no bits unless the texels are plain. */
static Layout find_layout(Bytes file) {
    if (!(word_at(file, FLAGS_AT) & HAS_CODE))
        return layout_of_masks(file);
    uint32_t dxgi = dxgi_format(file), code = word_at(file, CODE_AT);
    for (size_t i = 0; i < COUNT_OF(PLAIN_FORMATS); i++)
        if ((dxgi >= PLAIN_FORMATS[i].first_dxgi && dxgi <= PLAIN_FORMATS[i].last_dxgi) ||
            (code && code == PLAIN_FORMATS[i].code))
            return layout_named(PLAIN_FORMATS[i].channels, PLAIN_FORMATS[i].is_float);
    return (Layout){0};
}

bool dds_matches(Bytes file) {
    return file.size >= strlen("DDS ") && memcmp(file.data, "DDS ", strlen("DDS ")) == 0;
}

bool dds_matches_plain(Bytes file) {
    return dds_matches(file) && find_layout(file).bits;
}

/* A block is a square of `side` texels, and takes `size` bytes. */
static bool check_extent(Bytes file, uint32_t side, uint32_t size, Error *error) {
    uint64_t width = word_at(file, WIDTH_AT), height = word_at(file, HEIGHT_AT);
    if (word_at(file, CAPS_AT) & (CUBE_MAP | VOLUME))
        return error_set(error, ERROR_INPUT, "the DDS image is a volume or a cube map");
    if (file.size < header_size(file) ||
        howmany(width, side) * howmany(height, side) > (file.size - header_size(file)) / size)
        return error_set(error, ERROR_INPUT, "the DDS image is cut off");
    return image_size_check((int64_t)width, (int64_t)height, error);
}

/* The library does not notice where the blocks end too soon. */
bool dds_inspect_blocks(Bytes file, Image *header, Error *error) {
    (void)header;
    uint32_t dxgi = dxgi_format(file);
    bool are_small = code_begins(file, "DXT1") || code_begins(file, "ATI1") || code_begins(file, "BC4") ||
                     (dxgi >= BC1 && dxgi < BC2) || (dxgi >= BC4 && dxgi < BC5);
    return check_extent(file, 4, are_small ? 8 : 16, error);
}

size_t dds_copy_typed(Bytes file, uint8_t *copy) {
    uint32_t dxgi = dxgi_format(file);
    memcpy(copy, file.data, file.size);
    if ((dxgi >= BC1 && dxgi <= BC5 && (dxgi - BC1) % NUMBERS_FOR_EACH == 0) || dxgi == BC6 || dxgi == BC7)
        copy[HEADER_SIZE]++;
    return file.size;
}

static PixelType type_for(const Layout *layout) {
    uint32_t widest =
        MAX(MAX(layout->widths[0], layout->widths[1]), MAX(layout->widths[2], layout->widths[3]));
    if (layout->is_float)
        return widest > 16 ? PIXEL_FLOAT : PIXEL_HALF;
    return widest > 8 ? PIXEL_UINT16 : PIXEL_UINT8;
}

/* The bits of one channel of a pixel. `one` is those that stand for 1. */
static uint32_t channel_of(Cursor texel, const Layout *layout, int channel, uint32_t one) {
    uint32_t width = layout->widths[channel];
    if (!width)
        return channel == 3 ? one : 0;
    texel.bit += layout->shifts[channel];
    uint64_t value = cursor_peek(&texel, width), largest = (UINT64_C(1) << width) - 1;
    return layout->is_float || largest == one ? value : (value * one + largest / 2) / largest;
}

bool dds_decode_plain(Bytes file, Image *image, Error *error) {
    Layout layout = find_layout(file);
    if (!check_extent(file, 1, layout.bits / 8, error))
        return false;
    *image =
        (Image){word_at(file, WIDTH_AT), word_at(file, HEIGHT_AT), type_for(&layout), layout.is_float, NULL};
    uint8_t *to = image->pixels = memory_new(image_bytes(image), 1);
    size_t size = pixel_type_size(image->type);
    uint32_t one = pixel_type_one(image->type);
    Cursor texel = {file, .bit = 8 * header_size(file)};
    for (size_t left = (size_t)image->width * image->height; left; left--, texel.bit += layout.bits)
        for (int channel = 0; channel < 4; channel++)
            to = mempcpy(to, &(uint32_t){channel_of(texel, &layout, channel, one)}, size);
    return true;
}
