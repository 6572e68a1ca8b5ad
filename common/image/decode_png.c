/* libpng's full interface, because the simple one applies gamma and glTF forbids that. */
#include <png.h>
#include <string.h>

#include "common/base/cancel_point.h"
#include "common/image/decode_formats.h"

enum { SIGNATURE_SIZE = 8, CHUNK_OVERHEAD = 12 };

static bool reaches_last_chunk(Bytes file) {
    for (size_t at = SIGNATURE_SIZE; at + CHUNK_OVERHEAD <= file.size;
         at += CHUNK_OVERHEAD + (size_t)png_get_uint_32(file.data + at))
        if (memcmp(file.data + at + 4, "IEND", 4) == 0)
            return true;
    return false;
}

static void on_error(png_structp png, const char *message) {
    error_set(png_get_error_ptr(png), ERROR_INPUT, "the PNG image is damaged: %s", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, const char *message) {
    (void)png, (void)message;
}

static void read_bytes(png_structp png, uint8_t *data, size_t size) {
    Bytes *left = png_get_io_ptr(png);
    if (size > left->size)
        png_error(png, "it ends early");
    memcpy(data, left->data, size);
    *left = (Bytes){left->data + size, left->size - size};
}

static void read_rows(png_structp png, png_infop info, ByteImage *image) {
    png_set_expand(png);
    png_set_scale_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 0xff, PNG_FILLER_AFTER);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    image->pixels = memory_new((size_t)image->width * image->height, 4);
    for (int pass = 0; pass < passes; pass++)
        for (size_t y = 0; y < image->height && !cancel_requested(); y++)
            png_read_row(png, image->pixels + y * image->width * 4, NULL);
}

static bool read_image(png_structp png, png_infop info, bool pixels, ByteImage *image, Error *error) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_read_info(png, info);
    image->width = png_get_image_width(png, info);
    image->height = png_get_image_height(png, info);
    if (!image_size_check(image->width, image->height, error))
        return false;
    if (pixels)
        read_rows(png, info, image);
    return true;
}

bool png_decode(Bytes file, bool pixels, ByteImage *image, Error *error) {
    if (!reaches_last_chunk(file))
        return image_cut_off(error);
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, error, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    if (!info)
        abort();
    png_set_read_fn(png, &file, read_bytes);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1); /* skips profiles and text */
    bool read = read_image(png, info, pixels, image, error);
    png_destroy_read_struct(&png, &info, NULL);
    return read;
}
