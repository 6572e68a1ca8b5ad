#include "common/image/decode.h"

#include <inttypes.h>
#include <stb_image.h>
#include <string.h>
#include <webp/decode.h>

#include "common/base/cancel_point.h"
#include "common/base/memory_budget.h"
#include "common/image/decode_formats.h"
#include "common/scene/limits.h"

static bool holds(Bytes file, size_t offset, const char *mark) {
    return file.size >= offset + strlen(mark) && memcmp(file.data + offset, mark, strlen(mark)) == 0;
}

bool image_size_check(int64_t width, int64_t height, Error *error) {
    if (width < 1 || height < 1)
        return error_set(error, ERROR_INPUT, "the image has no pixels");
    if (width > LIMIT_IMAGE_SIDE || height > LIMIT_IMAGE_SIDE ||
        (uint64_t)(width * height) > LIMIT_IMAGE_PIXELS)
        return error_set(error, ERROR_INPUT,
                         "the image is %" PRId64 "x%" PRId64 "; the limit is %d a side and %" PRIu64
                         " pixels",
                         width, height, LIMIT_IMAGE_SIDE, LIMIT_IMAGE_PIXELS);
    return true;
}

bool float_image_claim(int64_t width, int64_t height, Error *error) {
    /* Whoever decodes one goes on to make a copy of four channels. */
    return memory_claim(0, (uint64_t)(width * height) * (3 + 4) * sizeof(float), error);
}

bool image_cut_off(Error *error) {
    return error_set(error, ERROR_INPUT, "the image is cut off");
}

static bool webp_decode(Bytes file, bool pixels, ByteImage *image, Error *error) {
    uint32_t riff_size;
    memcpy(&riff_size, file.data + 4, sizeof riff_size);
    if (riff_size > file.size - 8)
        return image_cut_off(error);
    int width, height;
    if (!WebPGetInfo(file.data, file.size, &width, &height))
        return error_set(error, ERROR_INPUT, "the WebP image's header is damaged");
    if (!image_size_check(width, height, error))
        return false;
    *image = (ByteImage){.width = width, .height = height};
    if (!pixels)
        return true;
    size_t size = (size_t)width * height * 4;
    image->pixels = memory_new(size, 1);
    return WebPDecodeRGBAInto(file.data, file.size, image->pixels, size, width * 4) ||
           error_set(error, ERROR_INPUT, "the WebP image is damaged or animated");
}

static bool byte_image_read(Bytes file, bool pixels, ByteImage *image, Error *error) {
    *image = (ByteImage){0};
    bool read;
    if (holds(file, 0, "\x89PNG\r\n\x1a\n"))
        read = png_decode(file, pixels, image, error);
    else if (holds(file, 0, "\xff\xd8\xff"))
        read = jpeg_decode(file, pixels, image, error);
    else if (holds(file, 0, "RIFF") && holds(file, 8, "WEBP"))
        read = webp_decode(file, pixels, image, error);
    else
        read = error_set(error, ERROR_INPUT, "not a PNG, JPEG or WebP image");
    read = read && (!pixels || cancel_point(error));
    if (!read) {
        free(image->pixels);
        *image = (ByteImage){0};
    }
    return read;
}

bool byte_image_check(Bytes file, ByteImage *image, Error *error) {
    return byte_image_read(file, false, image, error);
}

bool byte_image_decode(Bytes file, ByteImage *image, Error *error) {
    return byte_image_read(file, true, image, error);
}

/* stb_image does not notice the end of a file, so it reads through this, which does. */
typedef struct RadianceStream {
    Bytes left;
    bool starved;
} RadianceStream;

static int radiance_read(void *context, char *data, int size) {
    enum { RUN_OF_ONE = 0x81 }; /* which brings any scanline to its end */
    RadianceStream *stream = context;
    if (!stream->left.size || cancel_requested()) {
        stream->starved = true;
        memset(data, RUN_OF_ONE, size);
        return size;
    }
    size_t count = stream->left.size < (size_t)size ? stream->left.size : (size_t)size;
    memcpy(data, stream->left.data, count);
    stream->left = (Bytes){stream->left.data + count, stream->left.size - count};
    return (int)count;
}

static void radiance_skip(void *context, int size) {
    (void)context, (void)size; /* the format has nothing to skip */
}

static int radiance_ended(void *context) {
    return ((RadianceStream *)context)->left.size == 0;
}

/* Only decoding tells whether the runs are whole, so a check decodes too. */
static bool radiance_decode(Bytes file, FloatImage *image, Error *error) {
    enum { HEADER_SIZE = 65536, MOST_PIXELS_PER_BYTE = 16 };
    int width, height, channels;
    if (!stbi_info_from_memory(file.data, file.size < HEADER_SIZE ? (int)file.size : HEADER_SIZE, &width,
                               &height, &channels))
        return error_set(error, ERROR_INPUT, "the Radiance header is damaged, or not for top-down RGBE");
    if (!image_size_check(width, height, error))
        return false;
    if ((size_t)width * height / MOST_PIXELS_PER_BYTE > file.size)
        return image_cut_off(error);
    if (!float_image_claim(width, height, error))
        return false;
    RadianceStream stream = {.left = file};
    stbi_io_callbacks callbacks = {radiance_read, radiance_skip, radiance_ended};
    float *pixels = stbi_loadf_from_callbacks(&callbacks, &stream, &width, &height, &channels, 3);
    *image = (FloatImage){width, height, 3, pixels};
    if (stream.starved)
        return cancel_point(error) && image_cut_off(error);
    return pixels ||
           error_set(error, ERROR_INPUT, "the Radiance image is damaged: %s", stbi_failure_reason());
}

static bool float_image_read(Bytes file, bool pixels, FloatImage *image, Error *error) {
    *image = (FloatImage){0};
    bool read;
    if (holds(file, 0, "\x76\x2f\x31\x01"))
        read = exr_decode(file, pixels, image, error);
    else if (holds(file, 0, "#?RADIANCE\n") || holds(file, 0, "#?RGBE\n"))
        read = radiance_decode(file, image, error);
    else
        read = error_set(error, ERROR_INPUT, "not a Radiance (.hdr) or OpenEXR image");
    if (!read || !pixels) {
        free(image->pixels);
        image->pixels = NULL;
    }
    return read;
}

bool float_image_check(Bytes file, FloatImage *image, Error *error) {
    return float_image_read(file, false, image, error);
}

bool float_image_decode(Bytes file, FloatImage *image, Error *error) {
    return float_image_read(file, true, image, error);
}
