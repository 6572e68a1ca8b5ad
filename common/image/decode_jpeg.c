#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include <jpeglib.h> /* after stdio.h, which it needs */

#include "common/base/cancel_point.h"
#include "common/image/decode_formats.h"

typedef struct JpegReader {
    struct jpeg_decompress_struct decoder;
    struct jpeg_error_mgr handlers;
    jmp_buf failure;
    Error *error;
} JpegReader;

static void on_error(j_common_ptr decoder) {
    JpegReader *reader = (JpegReader *)decoder;
    char message[JMSG_LENGTH_MAX];
    decoder->err->format_message(decoder, message);
    error_set(reader->error, ERROR_INPUT, "the JPEG image is damaged: %s", message);
    longjmp(reader->failure, 1);
}

static void on_warning(j_common_ptr decoder, int level) {
    (void)decoder, (void)level;
}

/* Print software stores its inks inverted. */
static void inks_to_colours(uint8_t *pixels, size_t count) {
    for (uint8_t *pixel = pixels; pixel < pixels + count * 4; pixel += 4) {
        for (int channel = 0; channel < 3; channel++)
            pixel[channel] = (pixel[channel] * pixel[3] + 127) / 255;
        pixel[3] = 255;
    }
}

static void read_rows(j_decompress_ptr decoder, ByteImage *image) {
    bool inks = decoder->out_color_space == JCS_CMYK;
    if (!inks)
        decoder->out_color_space = JCS_EXT_RGBA;
    jpeg_start_decompress(decoder);
    image->pixels = memory_new((size_t)image->width * image->height, 4);
    while (decoder->output_scanline < image->height && !cancel_requested()) {
        uint8_t *row = image->pixels + (size_t)decoder->output_scanline * image->width * 4;
        jpeg_read_scanlines(decoder, &row, 1);
    }
    if (inks)
        inks_to_colours(image->pixels, (size_t)image->width * image->height);
}

static bool read_image(JpegReader *reader, Bytes file, bool pixels, ByteImage *image) {
    j_decompress_ptr decoder = &reader->decoder;
    if (setjmp(reader->failure))
        return false;
    jpeg_create_decompress(decoder);
    jpeg_mem_src(decoder, file.data, file.size);
    jpeg_read_header(decoder, TRUE);
    if (!image_size_check(decoder->image_width, decoder->image_height, reader->error))
        return false;
    if (!memmem(decoder->src->next_input_byte, decoder->src->bytes_in_buffer, "\xff\xd9", 2))
        return image_cut_off(reader->error);
    *image = (ByteImage){.width = decoder->image_width, .height = decoder->image_height};
    if (pixels)
        read_rows(decoder, image);
    return true;
}

bool jpeg_decode(Bytes file, bool pixels, ByteImage *image, Error *error) {
    JpegReader reader = {.error = error};
    reader.decoder.err = jpeg_std_error(&reader.handlers);
    reader.handlers.error_exit = on_error;
    reader.handlers.emit_message = on_warning;
    bool read = read_image(&reader, file, pixels, image);
    jpeg_destroy_decompress(&reader.decoder);
    return read;
}
