#include "common/image/encode.h"

#include <string.h>

#include "common/image/encode_formats.h"

enum { DEFAULT_QUALITY = 92 };

typedef struct Format {
    const char *name;
    uint32_t default_bits, other_bits;
    const char *opening, *ending; /* of every whole file */
    bool (*write)(const Picture *, const Encoding *, FILE *, Error *);
    char *(*read_tag)(FILE *);
} Format;

static const Format formats[] = {
    [IMAGE_FORMAT_EXR] = {"EXR", 32, 16, "\x76\x2f\x31\x01", "", exr_write, exr_read_tag},
    [IMAGE_FORMAT_PNG] = {"PNG", 8, 16, "\x89PNG", "IEND\xae\x42\x60\x82", png_write, png_read_tag},
    [IMAGE_FORMAT_JPEG] = {"JPEG", 8, 8, "\xff\xd8", "\xff\xd9", jpeg_write, jpeg_read_tag},
};

bool image_format_holds(ImageFormat format, uint32_t bits) {
    return !bits || bits == formats[format].default_bits || bits == formats[format].other_bits;
}

bool image_encode(const Picture *picture, const Encoding *encoding, EncodedImage *encoded, Error *error) {
    const Format *format = &formats[encoding->format];
    Encoding settled = *encoding;
    settled.bits = settled.bits ? settled.bits : format->default_bits;
    settled.quality = settled.quality ? settled.quality : DEFAULT_QUALITY;
    if (!image_format_holds(encoding->format, settled.bits))
        return error_set(error, ERROR_INPUT, "%s cannot hold %u bits a channel", format->name, settled.bits);

    char *data = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&data, &size);
    if (!stream)
        return error_from_errno(error, ERROR_FAILED, "cannot encode %s", format->name);
    bool written = format->write(picture, &settled, stream, error);
    if (fclose(stream) != 0 && written)
        written = error_set(error, ERROR_FAILED, "out of memory");
    if (!written) {
        free(data);
        return error_prefix(error, "cannot encode %s", format->name);
    }
    *encoded = (EncodedImage){(uint8_t *)data, size};
    return true;
}

static bool is_whole_file(const Format *format, Bytes file) {
    size_t opening = strlen(format->opening), ending = strlen(format->ending);
    return file.size > opening + ending && memcmp(file.data, format->opening, opening) == 0 &&
           memcmp(file.data + file.size - ending, format->ending, ending) == 0;
}

char *image_read_tag(Bytes file) {
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        FILE *stream = is_whole_file(&formats[i], file) ? fmemopen((void *)file.data, file.size, "rb") : NULL;
        if (stream) {
            char *tag = formats[i].read_tag(stream);
            fclose(stream);
            return tag;
        }
    }
    return NULL;
}
