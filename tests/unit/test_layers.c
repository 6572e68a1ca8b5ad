/* Files of one part, which Sheaf's own writer makes. The tests of Blender's jobs have Blender's. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#include "common/image/decode.h"
#include "common/image/encode.h"
#include "common/image/layers.h"

/* High enough to be read in more than one strip. */
enum { WIDTH = 5, HEIGHT = 700, CHANNELS = 8, VALUES = WIDTH * HEIGHT * CHANNELS };

static const ExtraChannel EXTRAS[] = {{"Fore.Depth.Z", 0, true},
                                      {LAYERS_SHOWN "R", 4, true},
                                      {LAYERS_SHOWN "G", 5, true},
                                      {LAYERS_SHOWN "B", 6, true},
                                      {LAYERS_SHOWN "A", 7, true}};

static Bytes bytes_of(EncodedImage file) {
    return (Bytes){file.data, file.size};
}

/* Each value is its own index. The data is NULL after a failure. */
static EncodedImage encode(uint32_t height, size_t extra_count, Bytes layers) {
    static float pixels[VALUES];
    for (size_t i = 0; i < VALUES; i++)
        pixels[i] = (float)i;
    Picture picture = {{WIDTH, height, CHANNELS, pixels}, EXTRAS, extra_count, .layers = layers};
    EncodedImage file = {0};
    image_encode(&picture, &(Encoding){.format = IMAGE_FORMAT_EXR}, &file, &(Error){0});
    return file;
}

static void the_shown_picture_is_read_and_is_left_out_of_a_frame(void **state) {
    (void)state;
    EncodedImage layers = encode(HEIGHT, COUNT_OF(EXTRAS), (Bytes){0});
    FloatImage shown = {.width = WIDTH, .height = HEIGHT};
    Error error;
    assert_true(layers_read_shown(bytes_of(layers), &shown, &error));
    for (size_t i = 0; i < VALUES / 2; i++)
        assert_int_equal(shown.pixels[i], i / 4 * CHANNELS + 4 + i % 4);
    free(shown.pixels);

    EncodedImage frame = encode(HEIGHT, 0, bytes_of(layers));
    assert_non_null(memmem(frame.data, frame.size, EXTRAS[0].name, strlen(EXTRAS[0].name)));
    assert_true(layers_read_shown(bytes_of(frame), &shown, &error));
    assert_null(shown.pixels);
    free(frame.data);
    free(layers.data);
}

static void expect_unread(Bytes file, uint32_t width, uint32_t height, const char *cause) {
    FloatImage image = {.width = width, .height = height};
    Error error;
    assert_false(layers_read_shown(file, &image, &error));
    assert_non_null(strstr(error.message, cause));
    assert_null(image.pixels);
}

static void layers_that_are_not_as_expected_are_refused(void **state) {
    (void)state;
    EncodedImage layers = encode(40, COUNT_OF(EXTRAS), (Bytes){0});
    expect_unread(bytes_of(layers), WIDTH + 1, 40, "not of their frame's size");
    expect_unread(bytes_of(layers), WIDTH, 39, "not of their frame's size");
    for (size_t size = 0; size < layers.size; size += 97)
        expect_unread((Bytes){layers.data, size}, WIDTH, 40, "damaged");
    assert_null(encode(41, 0, bytes_of(layers)).data);
    free(layers.data);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_shown_picture_is_read_and_is_left_out_of_a_frame),
        cmocka_unit_test(layers_that_are_not_as_expected_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
