#include <setjmp.h>
#include <stdio.h>
#include <string.h>

/* After <stdio.h>, which it needs and does not include. */
#include <jpeglib.h>

#include "common/image/encode_formats.h"

#define TAG_PREFIX TAG_NAME "="

/* libjpeg's own handlers print and exit. */
typedef struct Failure {
    struct jpeg_error_mgr manager;
    jmp_buf escape;
    char message[JMSG_LENGTH_MAX];
} Failure;

static void fail(j_common_ptr jpeg) {
    Failure *failure = (Failure *)jpeg->err;
    failure->manager.format_message(jpeg, failure->message);
    longjmp(failure->escape, 1);
}

static void ignore_warning(j_common_ptr jpeg) {
    (void)jpeg;
}

static struct jpeg_error_mgr *failure_start(Failure *failure) {
    jpeg_std_error(&failure->manager);
    failure->manager.error_exit = fail;
    failure->manager.output_message = ignore_warning;
    return &failure->manager;
}

static bool write_rows(j_compress_ptr jpeg, const Picture *picture, const Encoding *encoding, FILE *stream,
                       uint8_t *row) {
    if (setjmp(((Failure *)jpeg->err)->escape))
        return false;
    jpeg_create_compress(jpeg);
    jpeg_stdio_dest(jpeg, stream);
    jpeg->image_width = picture->image.width;
    jpeg->image_height = picture->image.height;
    jpeg->input_components = 4;
    jpeg->in_color_space = JCS_EXT_RGBX;
    jpeg_set_defaults(jpeg);
    jpeg_set_quality(jpeg, (int)encoding->quality, TRUE);
    /* Colour at full resolution: halving it smears the sharp edges that renders are full of. */
    jpeg->comp_info[0].h_samp_factor = jpeg->comp_info[0].v_samp_factor = 1;
    jpeg_start_compress(jpeg, TRUE);
    if (picture->tag) {
        char comment[sizeof TAG_PREFIX + TAG_MAX_LENGTH];
        snprintf(comment, sizeof comment, TAG_PREFIX "%s", picture->tag);
        jpeg_write_marker(jpeg, JPEG_COM, (const JOCTET *)comment, strlen(comment));
    }

    Look look = look_on_white(&encoding->look);
    for (uint32_t y = 0; y < picture->image.height; y++) {
        look_develop_row(&look, &picture->image, y, 8, row);
        jpeg_write_scanlines(jpeg, &row, 1);
    }
    jpeg_finish_compress(jpeg);
    return true;
}

bool jpeg_write(const Picture *picture, const Encoding *encoding, FILE *stream, Error *error) {
    Failure failure;
    struct jpeg_compress_struct jpeg = {.err = failure_start(&failure)};
    uint8_t *row = memory_new(picture->image.width, 4);
    bool written = write_rows(&jpeg, picture, encoding, stream, row) ||
                   error_set(error, ERROR_FAILED, "%s", failure.message);
    free(row);
    jpeg_destroy_compress(&jpeg);
    return written;
}

static char *find_tag(j_decompress_ptr jpeg, FILE *stream) {
    if (setjmp(((Failure *)jpeg->err)->escape))
        return NULL;
    const unsigned prefix = sizeof TAG_PREFIX - 1;
    jpeg_create_decompress(jpeg);
    jpeg_stdio_src(jpeg, stream);
    jpeg_save_markers(jpeg, JPEG_COM, prefix + TAG_MAX_LENGTH);
    jpeg_read_header(jpeg, TRUE);
    for (jpeg_saved_marker_ptr comment = jpeg->marker_list; comment; comment = comment->next)
        if (comment->data_length >= prefix && memcmp(comment->data, TAG_PREFIX, prefix) == 0)
            return string_format("%.*s", (int)(comment->data_length - prefix), comment->data + prefix);
    return NULL;
}

char *jpeg_read_tag(FILE *stream) {
    Failure failure;
    struct jpeg_decompress_struct jpeg = {.err = failure_start(&failure)};
    char *tag = find_tag(&jpeg, stream);
    jpeg_destroy_decompress(&jpeg);
    return tag;
}
