/* A frame's PNG is the one file that Sheaf writes without OpenImageIO, which deflates on one thread:
 * docs/architecture.md has the figures. Here the rows are developed, filtered and deflated in bands, all at
 * once. Each band ends on a byte boundary, and together they make one zlib stream. */
#include "common/image/png_writer.h"

#include <endian.h>
#include <string.h>
#include <zlib.h>

#include "common/base/parallel.h"

/* Few enough that a small frame has a band for each of many cores. */
enum { BAND_ROWS = 32 };

/* From the PNG specification. */
enum { COLOUR_TYPE_RGB = 2, COLOUR_TYPE_RGBA = 6, FILTER_UP = 2, INTENT_PERCEPTUAL = 0 };

typedef struct Band {
    uint8_t *deflated;
    size_t size, raw_size;
    uLong checksum;
} Band;

typedef struct Bands {
    const FloatImage *image;
    const Encoding *encoding;
    bool opaque;
    size_t count;
    Band *items;
} Bands;

static bool is_opaque(const FloatImage *image) {
    /* A mean of ones may fall short of 1 by less than 16 bits can show. */
    const float opaque = 1 - 0.5f / 65535;
    for (size_t i = 0; i < (size_t)image->width * image->height; i++)
        if (!(image->pixels[i * image->channels + 3] > opaque))
            return false;
    return true;
}

/* PNG's "Up" filter over developed RGBA rows, of which the first `kept` bytes of each pixel are written. */
static uint8_t *filter_row(const uint8_t *row, const uint8_t *above, uint32_t width, size_t pixel_size,
                           size_t kept, uint8_t *out) {
    *out++ = FILTER_UP;
    for (size_t start = 0; start < width * pixel_size; start += pixel_size)
        for (size_t i = start; i < start + kept; i++)
            *out++ = row[i] - above[i];
    return out;
}

static void deflate_band(uint8_t *raw, size_t size, bool last, Band *band) {
    /* Rendering noise leaves no long matches, so searching for them costs much and gains little. */
    z_stream stream = {.next_in = raw, .avail_in = size};
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, -MAX_WBITS, MAX_MEM_LEVEL, Z_RLE) != Z_OK)
        abort();                    /* out of memory, as in memory.h */
    const size_t flush_marker = 16; /* room for the empty block that a flush adds */
    stream.avail_out = deflateBound(&stream, size) + flush_marker;
    uint8_t *deflated = stream.next_out = memory_resize(NULL, stream.avail_out, 1);
    deflate(&stream, last ? Z_FINISH : Z_SYNC_FLUSH);
    *band = (Band){deflated, stream.total_out, size, adler32(1, raw, size)};
    deflateEnd(&stream);
}

static void encode_band(void *context, size_t index) {
    const Bands *bands = context;
    const FloatImage *image = bands->image;
    uint32_t bits = bands->encoding->bits, first = index * BAND_ROWS;
    size_t pixel_size = 4 * bits / 8, kept = (bands->opaque ? 3 : 4) * bits / 8;
    uint8_t *rows[2] = {memory_new(image->width, pixel_size), memory_new(image->width, pixel_size)};
    uint8_t *raw = memory_new(BAND_ROWS, 1 + image->width * kept), *end = raw;
    for (uint32_t y = first ? first - 1 : 0; y < first + BAND_ROWS && y < image->height; y++) {
        look_develop_row(&bands->encoding->look, image, y, bits, rows[y % 2]);
        if (y >= first)
            end = filter_row(rows[y % 2], rows[(y + 1) % 2], image->width, pixel_size, kept, end);
    }
    deflate_band(raw, end - raw, index + 1 == bands->count, &bands->items[index]);
    free(raw);
    free(rows[0]);
    free(rows[1]);
}

static void append(EncodedImage *file, const void *data, size_t size) {
    file->data = memory_resize(file->data, file->size + size, 1);
    memcpy(file->data + file->size, data, size);
    file->size += size;
}

static void append_chunk(EncodedImage *file, const char type[4], const void *data, size_t size) {
    append(file, &(uint32_t){htobe32(size)}, 4);
    append(file, type, 4);
    append(file, data, size);
    append(file, &(uint32_t){htobe32(crc32_z(0, file->data + file->size - size - 4, size + 4))}, 4);
}

static void append_header(EncodedImage *file, const Bands *bands, const char *tag) {
    append(file, "\x89PNG\r\n\x1a\n", 8);
    struct __attribute__((packed)) {
        uint32_t width, height;
        uint8_t bits, colour_type, compression, filtering, interlacing;
    } header = {htobe32(bands->image->width), htobe32(bands->image->height), bands->encoding->bits,
                .colour_type = bands->opaque ? COLOUR_TYPE_RGB : COLOUR_TYPE_RGBA};
    append_chunk(file, "IHDR", &header, sizeof header);

    const ViewTable *view = bands->encoding->look.view_table;
    if (view && view->display.primaries) /* the last two say that the values are RGB, and of full range */
        append_chunk(file, "cICP", (uint8_t[]){view->display.primaries, view->display.transfer, 0, 1}, 4);
    else
        append_chunk(file, "sRGB", (uint8_t[]){INTENT_PERCEPTUAL}, 1);

    if (tag) {
        char text[sizeof TAG_NAME + TAG_MAX_LENGTH] = TAG_NAME; /* a zero byte ends the name */
        size_t length = strnlen(tag, TAG_MAX_LENGTH);
        memcpy(text + sizeof TAG_NAME, tag, length);
        append_chunk(file, "tEXt", text, sizeof TAG_NAME + length);
    }
}

bool png_write(const Picture *picture, const Encoding *encoding, EncodedImage *encoded, Error *error) {
    (void)error;
    size_t count = (picture->image.height + BAND_ROWS - 1) / BAND_ROWS;
    Bands bands = {&picture->image, encoding, encoding->look.has_backdrop || is_opaque(&picture->image),
                   count, NEW_ARRAY(Band, count)};
    parallel_for(count, encode_band, &bands);

    *encoded = (EncodedImage){0};
    append_header(encoded, &bands, picture->tag);
    const uint8_t zlib_header[] = {0x78, 0x01}; /* deflate with a window of 32 KiB, at its fastest */
    append_chunk(encoded, "IDAT", zlib_header, sizeof zlib_header);
    uLong checksum = 1;
    for (Band *band = bands.items; band < bands.items + count; band++) {
        append_chunk(encoded, "IDAT", band->deflated, band->size);
        checksum = adler32_combine(checksum, band->checksum, (z_off_t)band->raw_size);
        free(band->deflated);
    }
    append_chunk(encoded, "IDAT", &(uint32_t){htobe32(checksum)}, 4);
    append_chunk(encoded, "IEND", "", 0);
    free(bands.items);
    return true;
}
