/* KTX 2.0, as Khronos' specification has it: the largest level of a file's first layer.
 * The makers' library is in none of the places that Sheaf takes libraries from. */
#include <sys/param.h>
#include <zlib.h>
#include <zstd.h>

#include "common/image/formats/basis.h"
#include "common/image/formats/cursor.h"
#include "common/image/formats/decoders.h"

enum { SCHEME_NONE, SCHEME_BASIS_LZ, SCHEME_ZSTANDARD, SCHEME_ZLIB };

/* Of the data format descriptor. */
enum { MODEL_ETC1S = 163, MODEL_UASTC = 166 };
enum { ETC1S_GREEN = 4, UASTC_RED_THEN_GREEN = 5 };

typedef struct Ktx {
    uint32_t format, scheme, layer_count, level_count;
    uint32_t model, channel_types[2];
    Bytes metadata, global_data, level;
} Ktx;

/* A VkFormat whose texels are plain numbers. The sRGB twin of one of 8 bits is six further on. */
typedef struct PlainFormat {
    uint32_t number;
    PixelType type;
    uint32_t channels;
    const char *swizzle; /* that gives RGBA, as the key KTXswizzle has it */
} PlainFormat;

static const PlainFormat PLAIN_FORMATS[] = {
    {9, PIXEL_UINT8, 1, "rrr1"},   {16, PIXEL_UINT8, 2, "rg01"},  {23, PIXEL_UINT8, 3, "rgb1"},
    {30, PIXEL_UINT8, 3, "bgr1"},  {37, PIXEL_UINT8, 4, "rgba"},  {44, PIXEL_UINT8, 4, "bgra"},
    {70, PIXEL_UINT16, 1, "rrr1"}, {77, PIXEL_UINT16, 2, "rg01"}, {84, PIXEL_UINT16, 3, "rgb1"},
    {91, PIXEL_UINT16, 4, "rgba"}, {76, PIXEL_HALF, 1, "rrr1"},   {83, PIXEL_HALF, 2, "rg01"},
    {90, PIXEL_HALF, 3, "rgb1"},   {97, PIXEL_HALF, 4, "rgba"},   {100, PIXEL_FLOAT, 1, "rrr1"},
    {103, PIXEL_FLOAT, 2, "rg01"}, {106, PIXEL_FLOAT, 3, "rgb1"}, {109, PIXEL_FLOAT, 4, "rgba"},
};

static bool damaged(Error *error) {
    return error_set(error, ERROR_INPUT, "the KTX2 image is damaged");
}

static Bytes take_section(Cursor *file, bool is_wide) {
    uint64_t offset = is_wide ? cursor_take_64(file) : cursor_take(file, 32);
    return cursor_slice(file, offset, is_wide ? cursor_take_64(file) : cursor_take(file, 32));
}

static void read_descriptor(Bytes descriptor, Ktx *ktx) {
    enum { MODEL_AT = 12, FIRST_CHANNEL_TYPE_AT = 31, SAMPLE_BYTES = 16 };
    ktx->model = descriptor.size > MODEL_AT ? descriptor.data[MODEL_AT] : 0;
    for (size_t i = 0, at = FIRST_CHANNEL_TYPE_AT; i < 2 && at < descriptor.size; i++, at += SAMPLE_BYTES)
        ktx->channel_types[i] = descriptor.data[at] % 16;
}

static bool read_header(Bytes bytes, Ktx *ktx, Image *image, Error *error) {
    enum { IDENTIFIER_BITS = 96 };
    Cursor file = {bytes, .bit = IDENTIFIER_BITS};
    ktx->format = cursor_take(&file, 32);
    cursor_skip(&file, 32); /* the size of a number, which matters only to a big-endian reader */
    image->width = cursor_take(&file, 32);
    uint32_t height = cursor_take(&file, 32), depth = cursor_take(&file, 32), layers = cursor_take(&file, 32);
    uint32_t faces = cursor_take(&file, 32), levels = cursor_take(&file, 32);
    image->height = MAX(height, 1);
    ktx->layer_count = MAX(layers, 1);
    ktx->level_count = MAX(levels, 1);
    ktx->scheme = cursor_take(&file, 32);
    read_descriptor(take_section(&file, false), ktx);
    ktx->metadata = take_section(&file, false);
    ktx->global_data = take_section(&file, true);
    ktx->level = take_section(&file, true);
    if (file.overrun)
        return error_set(error, ERROR_INPUT, "the KTX2 image is cut off");
    if (depth > 1 || faces > 1)
        return error_set(error, ERROR_INPUT, "the KTX2 image is a volume or a cube map");
    return (ktx->level_count <= 32 || damaged(error)) && image_size_check(image->width, image->height, error);
}

/* NULL where the file has no such key, or its value is shorter than that. */
static const char *find_value(Bytes metadata, const char *key, size_t length) {
    size_t key_size = strlen(key) + 1;
    for (Cursor cursor = {.bytes = metadata}; !cursor.overrun;) {
        Bytes entry = cursor_take_bytes(&cursor, cursor_take(&cursor, 32));
        if (entry.size >= key_size + length && memcmp(entry.data, key, key_size) == 0)
            return (const char *)entry.data + key_size;
        cursor_skip(&cursor, -entry.size % 4 * 8);
    }
    return NULL;
}

static bool inflate_start(const Ktx *ktx, uint8_t *start, size_t size) {
    if (ktx->scheme == SCHEME_ZLIB) {
        uLongf made = size;
        int status = uncompress(start, &made, ktx->level.data, ktx->level.size);
        return (status == Z_OK || (status == Z_BUF_ERROR && ktx->layer_count > 1)) && made == size;
    }
    ZSTD_DStream *stream = ZSTD_createDStream();
    ZSTD_outBuffer output = {start, size, 0};
    size_t status =
        ZSTD_decompressStream(stream, &output, &(ZSTD_inBuffer){ktx->level.data, ktx->level.size, 0});
    ZSTD_freeDStream(stream);
    return !ZSTD_isError(status) && output.pos == size;
}

/* The first `size` bytes of the level, to be freed, or NULL where it has fewer. */
static uint8_t *read_level(const Ktx *ktx, size_t size) {
    if (ktx->scheme == SCHEME_NONE)
        return ktx->level.size >= size ? memory_copy(ktx->level.data, size) : NULL;
    uint8_t *start = memory_new(size, 1);
    if (inflate_start(ktx, start, size))
        return start;
    free(start);
    return NULL;
}

/* Makes the image's pixels from `texels`, which have so many channels and may be those very pixels. */
static void swizzle_pixels(Image *image, const uint8_t *texels, uint32_t channels, const char *swizzle) {
    static const char SOURCES[] = "rgba1";
    size_t size = pixel_type_size(image->type), sources[4];
    for (int channel = 0; channel < 4; channel++)
        sources[channel] = strchrnul(SOURCES, swizzle[channel]) - SOURCES;
    /* One for each source, and a zero for any other letter. */
    uint8_t values[sizeof(float[6])] = {0}, *pixel = image->pixels;
    uint32_t one = pixel_type_one(image->type);
    memcpy(values + 3 * size, &one, size);
    memcpy(values + 4 * size, &one, size);
    for (size_t left = (size_t)image->width * image->height; left; left--, texels += channels * size) {
        memcpy(values, texels, channels * size);
        for (int channel = 0; channel < 4; channel++, pixel += size)
            memcpy(pixel, values + sources[channel] * size, size);
    }
}

static const PlainFormat *find_plain_format(uint32_t number) {
    enum { TO_SRGB = 6 };
    for (const PlainFormat *format = PLAIN_FORMATS; format < PLAIN_FORMATS + COUNT_OF(PLAIN_FORMATS);
         format++)
        if (number == format->number || (format->type == PIXEL_UINT8 && number == format->number + TO_SRGB))
            return format;
    return NULL;
}

static bool decode_plain(const Ktx *ktx, const PlainFormat *format, Image *image) {
    image->type = format->type;
    image->linear = format->type >= PIXEL_HALF;
    uint8_t *texels = read_level(ktx, image_bytes(image) / 4 * format->channels);
    if (!texels)
        return false;
    image->pixels = memory_new(image_bytes(image), 1);
    swizzle_pixels(image, texels, format->channels, format->swizzle);
    free(texels);
    return true;
}

/* Both codecs keep a second channel of data where alpha would be. */
static bool decode_basis(const Ktx *ktx, Image *image) {
    image->pixels = memory_new(image_bytes(image), 1);
    const char *swizzle;
    bool decoded;
    if (ktx->model == MODEL_ETC1S) {
        decoded =
            etc1s_decode(ktx->global_data, (uint64_t)ktx->layer_count * ktx->level_count, ktx->level, image);
        swizzle = ktx->channel_types[1] == ETC1S_GREEN ? "ra01" : NULL;
    } else {
        size_t size = (size_t)blocks_across(image->width) * blocks_across(image->height) * UASTC_BLOCK_BYTES;
        uint8_t *blocks = read_level(ktx, size);
        decoded = blocks && uastc_decode(blocks, image);
        free(blocks);
        swizzle = ktx->channel_types[0] == UASTC_RED_THEN_GREEN ? "ra01" : NULL;
    }
    if (decoded && swizzle)
        swizzle_pixels(image, image->pixels, 4, swizzle);
    return decoded;
}

static void flip_rows(Image *image) {
    size_t size = image_bytes(image) / image->height;
    uint8_t *top = image->pixels, *bottom = top + (image->height - 1) * size, *spare = memory_new(size, 1);
    for (; top < bottom; top += size, bottom -= size) {
        memcpy(spare, top, size);
        memcpy(top, bottom, size);
        memcpy(bottom, spare, size);
    }
    free(spare);
}

bool ktx2_decode(Bytes file, Image *image, Error *error) {
    Ktx ktx = {0};
    if (!read_header(file, &ktx, image, error))
        return false;
    const PlainFormat *plain = find_plain_format(ktx.format);
    bool is_basis = !ktx.format && (ktx.model == MODEL_ETC1S || ktx.model == MODEL_UASTC);
    bool is_basis_lz = is_basis && ktx.model == MODEL_ETC1S;
    if ((!plain && !is_basis) || ktx.scheme > SCHEME_ZLIB || is_basis_lz != (ktx.scheme == SCHEME_BASIS_LZ))
        return error_set(
            error, ERROR_INPUT,
            "the KTX2 image has VkFormat %u, colour model %u and supercompression %u; Sheaf reads "
            "ETC1S, UASTC and plain texels",
            ktx.format, ktx.model, ktx.scheme);
    if (!(plain ? decode_plain(&ktx, plain, image) : decode_basis(&ktx, image)))
        return damaged(error);
    const char *swizzle = find_value(ktx.metadata, "KTXswizzle", 4);
    const char *orientation = find_value(ktx.metadata, "KTXorientation", 2);
    if (swizzle)
        swizzle_pixels(image, image->pixels, 4, swizzle);
    if (orientation && orientation[1] == 'u')
        flip_rows(image);
    return true;
}
