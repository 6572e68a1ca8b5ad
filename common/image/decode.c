#include "common/image/decode.h"

#include "common/base/memory_budget.h"
#include "common/image/oiio_loader.h"

/* A file that has passed its format's inspection, and that the library may have opened. */
typedef struct Source {
    Bytes file;
    const FileFormat *format;
    Image header; /* 0 until the inspection or the library has given it */
    uint8_t *stripped;
    const OiioPlugin *oiio; /* once it is open */
    OiioReader *reader;
} Source;

static bool source_inspect(Source *source, ImageUse use, Error *error) {
    const FileFormat *format = source->format = file_format_find(source->file, use, error);
    return format && (!format->inspect || format->inspect(source->file, &source->header, error));
}

static bool source_open(Source *source, Error *error) {
    Bytes file = source->file;
    if (source->format->strip) {
        source->stripped = memory_resize(NULL, file.size, 1);
        file = (Bytes){source->stripped, source->format->strip(file, source->stripped)};
    }
    Image inspected = source->header, *header = &source->header;
    source->oiio = oiio_load(error);
    source->reader = source->oiio ? source->oiio->reader_open(source->format, file, header, error) : NULL;
    if (!source->reader)
        return false;
    /* Memory has been claimed by what the inspection found. */
    if (inspected.width && image_bytes(&inspected) != image_bytes(header))
        return error_set(error, ERROR_INPUT, "the %s image gives two sizes", source->format->name);
    return true;
}

static void source_close(Source *source) {
    if (source->reader)
        source->oiio->reader_close(source->reader);
    free(source->stripped);
}

static bool check(Bytes file, ImageUse use, Image *header, Error *error) {
    Source source = {.file = file};
    bool passed = source_inspect(&source, use, error);
    if (passed && !source.header.width)
        passed = source_open(&source, error) && (!source.format->check_reads_last_row ||
                                                 source.oiio->reader_check_ends(source.reader, error));
    source_close(&source);
    *header = passed ? source.header : (Image){0};
    return passed;
}

bool image_check(Bytes file, Image *image, Error *error) {
    return check(file, USE_TEXTURE, image, error);
}

bool float_image_check(Bytes file, FloatImage *image, Error *error) {
    Image header;
    bool passed = check(file, USE_ENVIRONMENT, &header, error);
    *image = (FloatImage){header.width, header.height, 3, NULL};
    return passed;
}

static void make_opaque_if_all_transparent(Image *image) {
    size_t count = (size_t)image->width * image->height;
    for (size_t pixel = 0; pixel < count; pixel++)
        if (image_value(image, pixel, 3) > 0)
            return;
    for (size_t pixel = 0; pixel < count; pixel++)
        image_set_value(image, pixel, 3, 1);
}

static bool read_pixels(Source *source, Error *error) {
    Image *image = &source->header;
    if (source->format->decode)
        return source->format->decode(source->file, image, error);
    if (source_open(source, error))
        image->pixels = source->oiio->reader_read(source->reader, image->type, 4, error);
    return image->pixels;
}

static bool decode(Bytes file, ImageUse use, Image *image, Error *error) {
    Source source = {.file = file};
    bool decoded = source_inspect(&source, use, error) && read_pixels(&source, error);
    source_close(&source);
    *image = decoded ? source.header : (Image){0};
    if (!decoded)
        free(source.header.pixels);
    else if (source.format->zero_alpha_is_opaque)
        make_opaque_if_all_transparent(image);
    return decoded;
}

bool image_decode(Bytes file, Image *image, Error *error) {
    return decode(file, USE_TEXTURE, image, error);
}

bool image_decode_for_import(Bytes file, Image *image, Error *error) {
    return decode(file, USE_IMPORT, image, error);
}

bool float_image_decode(Bytes file, FloatImage *image, Error *error) {
    /* Three channels here, and whoever decodes a map goes on to make a copy of four. */
    const uint64_t bytes_per_pixel = (3 + 4) * sizeof(float);
    Source source = {.file = file};
    const Image *header = &source.header;
    *image = (FloatImage){0};
    if (source_inspect(&source, USE_ENVIRONMENT, error) && source_open(&source, error) &&
        memory_claim(0, bytes_per_pixel * header->width * header->height, error))
        *image = (FloatImage){header->width, header->height, 3,
                              source.oiio->reader_read(source.reader, PIXEL_FLOAT, 3, error)};
    source_close(&source);
    return image->pixels;
}

bool layers_read_shown(Bytes file, FloatImage *image, Error *error) {
    const OiioPlugin *oiio = oiio_load(error);
    image->pixels = NULL;
    return oiio && oiio->read_shown(file, image, error);
}
