#include "common/image/file_format.h"

#include <limits.h>
#include <string.h>
#include <sys/param.h>
#include <zlib.h>

#include "common/image/formats/dds.h"
#include "common/image/formats/decoders.h"

static bool cut_off(Error *error) {
    return error_set(error, ERROR_INPUT, "the image is cut off");
}

static bool holds(Bytes file, size_t offset, const char *mark) {
    return file.size >= offset + strlen(mark) && memcmp(file.data + offset, mark, strlen(mark)) == 0;
}

static uint32_t big_endian(const uint8_t *at, int size) {
    uint32_t number = 0;
    for (int i = 0; i < size; i++)
        number = number << 8 | at[i];
    return number;
}

static uint32_t little_endian(const uint8_t *at, int size) {
    uint32_t number = 0;
    while (size--)
        number = number << 8 | at[size];
    return number;
}

/* ---- PNG: a signature, then chunks of a length, a type, data and a CRC ---- */

enum { PNG_SIGNATURE_SIZE = 8, PNG_CHUNK_OVERHEAD = 12 };

static bool png_matches(Bytes file) {
    return holds(file, 0, "\x89PNG\r\n\x1a\n");
}

/* 0 where the file ends before the chunk does. */
static size_t png_chunk_size(Bytes file, size_t at) {
    size_t left = file.size - at;
    size_t size =
        left < PNG_CHUNK_OVERHEAD ? SIZE_MAX : PNG_CHUNK_OVERHEAD + (size_t)big_endian(file.data + at, 4);
    return size <= left ? size : 0;
}

static bool png_inspect(Bytes file, Image *header, Error *error) {
    enum { IHDR_SIZE = 13 };
    size_t at = PNG_SIGNATURE_SIZE, size;
    while ((size = png_chunk_size(file, at)) && !holds(file, at + 4, "IEND"))
        at += size;
    if (!size)
        return cut_off(error);
    const uint8_t *type = file.data + PNG_SIGNATURE_SIZE + 4, *fields = type + 4;
    if (png_chunk_size(file, PNG_SIGNATURE_SIZE) != PNG_CHUNK_OVERHEAD + IHDR_SIZE ||
        memcmp(type, "IHDR", 4) != 0 || crc32(0, type, 4 + IHDR_SIZE) != big_endian(fields + IHDR_SIZE, 4))
        return error_set(error, ERROR_INPUT, "the PNG image's header is damaged");
    *header = (Image){.width = big_endian(fields, 4),
                      .height = big_endian(fields + 4, 4),
                      .type = fields[8] == 16 ? PIXEL_UINT16 : PIXEL_UINT8};
    return image_size_check(header->width, header->height, error);
}

/* A chunk whose type begins in lower case is optional, and of those only the transparency changes pixels. */
static size_t png_strip(Bytes file, uint8_t *copy) {
    uint8_t *end = mempcpy(copy, file.data, PNG_SIGNATURE_SIZE);
    for (size_t at = PNG_SIGNATURE_SIZE, size; (size = png_chunk_size(file, at)); at += size)
        if (file.data[at + 4] < 'a' || holds(file, at + 4, "tRNS"))
            end = mempcpy(end, file.data + at, size);
    return end - copy;
}

/* A tEXt chunk holds a name, a zero byte and the text. */
static char *png_find_text(Bytes file, const char *name) {
    size_t name_size = strlen(name) + 1;
    for (size_t at = PNG_SIGNATURE_SIZE, size; (size = png_chunk_size(file, at)); at += size) {
        const char *data = (const char *)file.data + at + 8;
        size_t data_size = size - PNG_CHUNK_OVERHEAD;
        if (holds(file, at + 4, "tEXt") && data_size >= name_size && memcmp(data, name, name_size) == 0)
            return string_format("%.*s", (int)MIN(data_size - name_size, INT_MAX), data + name_size);
    }
    return NULL;
}

/* ---- JPEG (ITU-T T.81, annex B): segments of 0xFF, a marker, a length and data, up to the first scan ----
 */

enum { JPEG_SOI_SIZE = 2, JPEG_SEGMENT_OVERHEAD = 4 };
enum { SOF0 = 0xc0, SOF2 = 0xc2, SOF9 = 0xc9, SOF10 = 0xca, SOS = 0xda };
enum { APP0 = 0xe0, APP14 = 0xee, APP15 = 0xef, COM = 0xfe };

static bool jpeg_matches(Bytes file) {
    return holds(file, 0, "\xff\xd8\xff");
}

/* Moves `at` past any stray bytes to the next segment, as libjpeg does. Returns that segment's size, or 0
 * where the file ends before it does. */
static size_t jpeg_next_segment(Bytes file, size_t *at) {
    for (; *at + JPEG_SEGMENT_OVERHEAD <= file.size; ++*at) {
        const uint8_t *segment = file.data + *at;
        if (segment[0] == 0xff && segment[1] != 0xff && segment[1] != 0) {
            size_t size = 2 + big_endian(segment + 2, 2);
            return size <= file.size - *at ? size : 0;
        }
    }
    return 0;
}

static bool jpeg_inspect(Bytes file, Image *header, Error *error) {
    enum { FRAME_FIELDS_SIZE = 6 }; /* the precision, the height, the width and the count of components */
    const uint8_t *frame = NULL;
    size_t at = JPEG_SOI_SIZE, size;
    for (; (size = jpeg_next_segment(file, &at)) && file.data[at + 1] != SOS; at += size) {
        int marker = file.data[at + 1];
        bool is_frame = (marker >= SOF0 && marker <= SOF2) || marker == SOF9 || marker == SOF10;
        if (is_frame && !frame && size >= JPEG_SEGMENT_OVERHEAD + FRAME_FIELDS_SIZE)
            frame = file.data + at + JPEG_SEGMENT_OVERHEAD;
    }
    if (!size || !memmem(file.data + at, file.size - at, "\xff\xd9", 2))
        return cut_off(error);
    if (!frame || frame[0] != 8)
        return error_set(error, ERROR_INPUT, "the JPEG image is damaged, lossless or not of 8 bits");
    *header = (Image){.width = big_endian(frame + 3, 2), .height = big_endian(frame + 1, 2)};
    return image_size_check(header->width, header->height, error);
}

/* The first application segment (JFIF) and Adobe's tell how colours are coded, so they stay. */
static size_t jpeg_strip(Bytes file, uint8_t *copy) {
    uint8_t *end = mempcpy(copy, file.data, JPEG_SOI_SIZE);
    size_t at = JPEG_SOI_SIZE;
    for (size_t size; (size = jpeg_next_segment(file, &at)) && file.data[at + 1] != SOS; at += size) {
        int marker = file.data[at + 1];
        if (marker != COM && !(marker > APP0 && marker <= APP15 && marker != APP14))
            end = mempcpy(end, file.data + at, size);
    }
    end = mempcpy(end, file.data + at, file.size - at);
    return end - copy;
}

/* ---- WebP: a RIFF container. Where its first chunk is VP8X, a byte of flags says what else it holds ---- */

enum { RIFF_HEADER_SIZE = 8, WEBP_FLAGS_AT = 20, WEBP_ANIMATION = 0x02, WEBP_XMP_EXIF_AND_ICC = 0x2c };

static bool webp_matches(Bytes file) {
    return holds(file, 0, "RIFF") && holds(file, RIFF_HEADER_SIZE, "WEBP");
}

static bool webp_has_flags(Bytes file) {
    return file.size > WEBP_FLAGS_AT && holds(file, RIFF_HEADER_SIZE, "WEBPVP8X");
}

static bool webp_inspect(Bytes file, Image *header, Error *error) {
    (void)header;
    if (little_endian(file.data + 4, 4) > file.size - RIFF_HEADER_SIZE)
        return cut_off(error);
    if (webp_has_flags(file) && file.data[WEBP_FLAGS_AT] & WEBP_ANIMATION)
        return error_set(error, ERROR_INPUT, "the WebP image is animated");
    return true;
}

static size_t webp_strip(Bytes file, uint8_t *copy) {
    memcpy(copy, file.data, file.size);
    if (webp_has_flags(file))
        copy[WEBP_FLAGS_AT] &= ~WEBP_XMP_EXIF_AND_ICC;
    return file.size;
}

/* ---- The others ---- */

static bool exr_matches(Bytes file) {
    return holds(file, 0, "\x76\x2f\x31\x01");
}

static bool radiance_matches(Bytes file) {
    return holds(file, 0, "#?RADIANCE\n") || holds(file, 0, "#?RGBE\n");
}

static bool bmp_matches(Bytes file) {
    return holds(file, 0, "BM");
}

/* The library refuses run-length coding whose last row ends as the others do, before the end of the image is
 * marked. So that row's mark becomes the image's. */
static size_t bmp_copy_ended(Bytes file, uint8_t *copy) {
    enum { COMPRESSION_AT = 30, RLE_8 = 1, RLE_4 = 2, MARKS_SIZE = 4 };
    memcpy(copy, file.data, file.size);
    uint32_t compression = file.size > COMPRESSION_AT + 4 ? little_endian(file.data + COMPRESSION_AT, 4) : 0;
    if ((compression == RLE_8 || compression == RLE_4) &&
        memcmp(file.data + file.size - MARKS_SIZE, "\0\0\0\1", MARKS_SIZE) == 0)
        copy[file.size - MARKS_SIZE + 1] = 1;
    return file.size;
}

static bool gif_matches(Bytes file) {
    return holds(file, 0, "GIF87a") || holds(file, 0, "GIF89a");
}

static bool gif_inspect(Bytes file, Image *header, Error *error) {
    enum { WIDTH_AT = 6, HEIGHT_AT = 8 };
    if (file.size < HEIGHT_AT + 2)
        return cut_off(error);
    *header = (Image){.width = little_endian(file.data + WIDTH_AT, 2),
                      .height = little_endian(file.data + HEIGHT_AT, 2)};
    return image_size_check(header->width, header->height, error);
}

static bool psd_matches(Bytes file) {
    return holds(file, 0, "8BPS");
}

static bool netpbm_matches(Bytes file) {
    return holds(file, 0, "P5") || holds(file, 0, "P6");
}

/* Either byte order, and then 42, or 43 for BigTIFF. */
static bool tiff_matches(Bytes file) {
    return holds(file, 0, "II*") || holds(file, 0, "II+") ||
           (holds(file, 0, "MM") && (holds(file, 3, "*") || holds(file, 3, "+")));
}

static bool ktx2_matches(Bytes file) {
    return holds(file, 0, "\xabKTX 20\xbb\r\n\x1a\n");
}

/* The first box lists the file's brands. A sequence has "avis". */
static bool avif_matches(Bytes file) {
    return holds(file, 4, "ftyp") && memmem(file.data, MIN(big_endian(file.data, 4), file.size), "avi", 3);
}

/* TGA has no signature. Its second byte says whether there is a palette, and its third is 1, 2 or 3 for the
 * kind of pixels, plus 8 for run-length coding. */
static bool tga_matches(Bytes file) {
    enum { HEADER_SIZE = 18, RUN_LENGTH = 8 };
    int kind = file.size > HEADER_SIZE ? file.data[2] & ~RUN_LENGTH : 0;
    return kind >= 1 && kind <= 3 && file.data[1] <= 1;
}

enum { TEXTURES = USE_TEXTURE | USE_IMPORT, ALL_USES = TEXTURES | USE_ENVIRONMENT };

static const FileFormat FORMATS[] = {
    {"PNG", "png", TEXTURES, png_matches, .inspect = png_inspect, .strip = png_strip,
     .find_text = png_find_text},
    {"JPEG", "jpeg", TEXTURES, jpeg_matches, .inspect = jpeg_inspect, .strip = jpeg_strip},
    {"WebP", "webp", TEXTURES, webp_matches, .inspect = webp_inspect, .strip = webp_strip},
    {"OpenEXR", "openexr", ALL_USES, exr_matches, .check_reads_last_row = true, .is_exr = true},
    {"Radiance", "hdr", ALL_USES, radiance_matches, .check_reads_last_row = true},
    {"BMP", "bmp", USE_IMPORT, bmp_matches, .strip = bmp_copy_ended, .zero_alpha_is_opaque = true},
    {"GIF", "gif", USE_IMPORT, gif_matches, .inspect = gif_inspect},
    {"PSD", "psd", USE_IMPORT, .matches = psd_matches},
    {"PGM or PPM", "pnm", USE_IMPORT, .matches = netpbm_matches},
    {"TIFF", "tiff", USE_IMPORT, .matches = tiff_matches},
    {"DDS", NULL, USE_IMPORT, dds_matches_plain, .decode = dds_decode_plain},
    {"DDS", "dds", USE_IMPORT, dds_matches, .inspect = dds_inspect_blocks, .strip = dds_copy_typed},
    {"KTX2", NULL, USE_IMPORT, ktx2_matches, .decode = ktx2_decode},
    {"AVIF", NULL, USE_IMPORT, avif_matches, .decode = avif_decode},
    {"TGA", NULL, USE_IMPORT, tga_matches, .decode = tga_decode},
};

const FileFormat *file_format_find(Bytes file, ImageUse use, Error *error) {
    for (const FileFormat *format = FORMATS; format < FORMATS + COUNT_OF(FORMATS); format++)
        if (format->uses & use && format->matches(file))
            return format;
    error_set(
        error, ERROR_INPUT, "not a %s image",
        use == USE_ENVIRONMENT ? "Radiance (.hdr) or OpenEXR"
        : use == USE_TEXTURE
            ? "PNG, JPEG, WebP, OpenEXR or Radiance"
            : "PNG, JPEG, WebP, OpenEXR, Radiance, TIFF, TGA, KTX2, AVIF, DDS, BMP, GIF, PSD, PGM or PPM");
    return NULL;
}
