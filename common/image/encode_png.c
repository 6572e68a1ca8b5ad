/* libpng writes the chunks, but would deflate on one thread. So the rows are developed, filtered and deflated
 * here in bands, all at once; each band ends on a byte boundary, and together they make one zlib stream. */
#include <png.h>
#include <string.h>
#include <zlib.h>

#include "common/base/parallel.h"
#include "common/image/encode_formats.h"

enum { BAND_ROWS = 32 };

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

static void fail(png_structp png, const char *message) {
    error_set(png_get_error_ptr(png), ERROR_FAILED, "%s", message);
    png_longjmp(png, 1);
}

static void ignore_warning(png_structp png, const char *message) {
    (void)png, (void)message;
}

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
    *out++ = PNG_FILTER_VALUE_UP;
    for (size_t start = 0; start < width * pixel_size; start += pixel_size)
        for (size_t i = start; i < start + kept; i++)
            *out++ = row[i] - above[i];
    return out;
}

static void deflate_band(uint8_t *raw, size_t size, bool last, Band *band) {
    /* Rendering noise leaves no long matches, so searching for them costs much and gains little. */
    z_stream stream = {.next_in = raw, .avail_in = size};
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, -MAX_WBITS, MAX_MEM_LEVEL, Z_RLE) != Z_OK)
        abort(); /* out of memory, as in memory.h */
    const size_t flush_marker = 16;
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

static void write_bands(png_structp png, const Bands *bands) {
    const png_byte zlib_header[] = {0x78, 0x01}, *idat = (png_const_bytep) "IDAT";
    png_write_chunk(png, idat, zlib_header, sizeof zlib_header);
    uLong checksum = 1;
    for (const Band *band = bands->items; band < bands->items + bands->count; band++) {
        png_write_chunk(png, idat, band->deflated, band->size);
        checksum = adler32_combine(checksum, band->checksum, (z_off_t)band->raw_size);
    }
    png_byte zlib_trailer[4];
    png_save_uint_32(zlib_trailer, checksum);
    png_write_chunk(png, idat, zlib_trailer, sizeof zlib_trailer);
}

static bool write_chunks(png_structp png, png_infop info, const Bands *bands, const char *tag) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_set_IHDR(png, info, bands->image->width, bands->image->height, (int)bands->encoding->bits,
                 bands->opaque ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_RGBA, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    const ViewTable *view = bands->encoding->look.view_table;
    Display display = view ? view->display : (Display){0};
    if (!display.primaries)
        png_set_sRGB(png, info, PNG_sRGB_INTENT_PERCEPTUAL);
    png_text text = {.compression = PNG_TEXT_COMPRESSION_NONE, .key = TAG_NAME, .text = (char *)tag};
    if (tag)
        png_set_text(png, info, &text, 1);
    png_write_info(png, info);
    /* The last two say that the values are RGB, and of full range. */
    const png_byte code_points[] = {display.primaries, display.transfer, 0, 1};
    if (display.primaries)
        png_write_chunk(png, (png_const_bytep) "cICP", code_points, sizeof code_points);
    write_bands(png, bands);
    png_write_chunk(png, (png_const_bytep) "IEND", NULL, 0);
    return true;
}

bool png_write(const Picture *picture, const Encoding *encoding, FILE *stream, Error *error) {
    size_t count = (picture->image.height + BAND_ROWS - 1) / BAND_ROWS;
    Bands bands = {&picture->image, encoding, encoding->look.has_backdrop || is_opaque(&picture->image),
                   count, NEW_ARRAY(Band, count)};
    parallel_for(count, encode_band, &bands);

    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, error, fail, ignore_warning);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, stream);
    bool written = info ? write_chunks(png, info, &bands, picture->tag)
                        : error_set(error, ERROR_FAILED, "out of memory");
    png_destroy_write_struct(&png, &info);
    for (size_t i = 0; i < count; i++)
        free(bands.items[i].deflated);
    free(bands.items);
    return written;
}

static char *find_tag(png_structp png, png_infop info) {
    if (setjmp(png_jmpbuf(png)))
        return NULL;
    png_read_info(png, info);
    png_textp texts;
    int count = png_get_text(png, info, &texts, NULL);
    for (int i = 0; i < count; i++)
        if (strcmp(texts[i].key, TAG_NAME) == 0)
            return string_copy(texts[i].text);
    return NULL;
}

char *png_read_tag(FILE *stream) {
    Error unused;
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &unused, fail, ignore_warning);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, stream);
    char *tag = info ? find_tag(png, info) : NULL;
    png_destroy_read_struct(&png, &info, NULL);
    return tag;
}
