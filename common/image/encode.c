#include "common/image/encode.h"

#include <string.h>

#include "common/image/decode.h"
#include "common/image/oiio_loader.h"
#include "common/image/png_writer.h"

/* Of JPEG: high enough that a render's sharp edges show no ringing. */
enum { DEFAULT_QUALITY = 92 };

static bool exr_write(const Picture *picture, const Encoding *encoding, EncodedImage *encoded, Error *error) {
    const OiioPlugin *oiio = oiio_load(error);
    return oiio && oiio->write_exr(picture, encoding, encoded, error);
}

static bool jpeg_write(const Picture *picture, const Encoding *encoding, EncodedImage *encoded,
                       Error *error) {
    const OiioPlugin *oiio = oiio_load(error);
    return oiio && oiio->write_jpeg(picture, encoding, encoded, error);
}

typedef struct Format {
    const char *name;
    uint32_t default_bits, other_bits;
    bool (*write)(const Picture *, const Encoding *, EncodedImage *, Error *);
} Format;

static const Format formats[] = {
    [IMAGE_FORMAT_EXR] = {"EXR", 32, 16, exr_write},
    [IMAGE_FORMAT_PNG] = {"PNG", 8, 16, png_write},
    [IMAGE_FORMAT_JPEG] = {"JPEG", 8, 8, jpeg_write},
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
    return format->write(picture, &settled, encoded, error) ||
           error_prefix(error, "cannot encode %s", format->name);
}

bool image_encode_texture(const Image *image, EncodedImage *encoded, Error *error) {
    const OiioPlugin *oiio = oiio_load(error);
    return (oiio && oiio->write_texture(image, encoded, error)) ||
           error_prefix(error, "cannot encode a texture");
}

static char *find_tag(const OiioPlugin *oiio, const OiioReader *reader) {
    char *tag = oiio->reader_attribute(reader, TAG_NAME);
    char *comment = oiio->reader_attribute(reader, "ImageDescription");
    if (!tag && comment && strncmp(comment, TAG_PREFIX, strlen(TAG_PREFIX)) == 0)
        tag = string_copy(comment + strlen(TAG_PREFIX));
    free(comment);
    return tag;
}

char *image_read_tag(Bytes file) {
    Image header;
    Error ignored;
    if (!image_check(file, &header, &ignored))
        return NULL;
    const FileFormat *format = file_format_find(file, USE_TEXTURE, &ignored);
    if (format->find_text)
        return format->find_text(file, TAG_NAME);
    const OiioPlugin *oiio = oiio_load(&ignored);
    OiioReader *reader = oiio ? oiio->reader_open(format, file, &header, &ignored) : NULL;
    if (!reader)
        return NULL;
    char *tag = find_tag(oiio, reader);
    oiio->reader_close(reader);
    return tag;
}
