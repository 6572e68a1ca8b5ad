/* PNG and JPEG are read back here. The tests of `fetch` read EXR, with OpenImageIO. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <math.h>

#include "common/image/decode.h"
#include "common/image/encode.h"
#include "tests/unit/support/develop.h"

enum { WIDTH = 24, HEIGHT = 70, CHANNELS = 5 };

static const Encoding EVERY_ENCODING[] = {{.format = IMAGE_FORMAT_EXR},
                                          {.format = IMAGE_FORMAT_EXR, .bits = 16},
                                          {.format = IMAGE_FORMAT_PNG},
                                          {.format = IMAGE_FORMAT_PNG, .bits = 16},
                                          {.format = IMAGE_FORMAT_JPEG}};

/* Red at 0.18 and green at 1, covering `alpha` of each pixel. */
static EncodedImage encode_flat(Encoding encoding, float alpha, const char *tag) {
    static float pixels[WIDTH * HEIGHT][CHANNELS];
    for (size_t i = 0; i < COUNT_OF(pixels); i++) {
        pixels[i][0] = 0.18f * alpha;
        pixels[i][1] = pixels[i][3] = alpha;
        pixels[i][4] = 9;
    }
    ExtraChannel depth = {"depth.Z", 4, true};
    Picture picture = {{WIDTH, HEIGHT, CHANNELS, pixels[0]}, &depth, 1, .tag = tag};
    encoding.look.tone_map = TONE_MAP_SRGB;
    EncodedImage encoded;
    Error error;
    assert_true(image_encode(&picture, &encoding, &encoded, &error));
    return encoded;
}

static Image decoded(EncodedImage encoded) {
    Image image;
    Error error;
    assert_true(image_decode((Bytes){encoded.data, encoded.size}, &image, &error));
    assert_true(image.width == WIDTH && image.height == HEIGHT);
    return image;
}

/* Frees the image. `expected` is in 16-bit levels. */
static void assert_last_pixel(EncodedImage encoded, int channels, const int expected[], int tolerance) {
    enum { PNG_COLOUR_TYPE_AT = 25, PNG_HAS_ALPHA = 4 };
    Image image = decoded(encoded);
    bool has_alpha = encoded.data[1] == 'P' && encoded.data[PNG_COLOUR_TYPE_AT] & PNG_HAS_ALPHA;
    assert_int_equal(has_alpha ? 4 : 3, channels);
    for (int i = 0; i < channels; i++)
        assert_float_equal(round(image_value(&image, WIDTH * HEIGHT - 1, i) * 65535), expected[i], tolerance);
    free(image.pixels);
    free(encoded.data);
}

static void png_has_straight_alpha_only_where_it_is_needed(void **state) {
    (void)state;
    Encoding png = {.format = IMAGE_FORMAT_PNG};
    assert_last_pixel(encode_flat(png, 0.25f, NULL), 4, (int[]){118 * 257, 65535, 0, 64 * 257}, 0);
    assert_last_pixel(encode_flat(png, 1, NULL), 3, (int[]){118 * 257, 65535, 0}, 0);
    png.bits = 16;
    assert_last_pixel(encode_flat(png, 0.25f, NULL), 4, (int[]){30235, 65535, 0, 16384}, 0);
    assert_last_pixel(encode_flat(png, 1, NULL), 3, (int[]){30235, 65535, 0}, 0);
}

static void png_holds_the_developed_image_across_its_bands(void **state) {
    (void)state;
    static float pixels[WIDTH * HEIGHT * 4];
    for (size_t i = 0; i < COUNT_OF(pixels); i++)
        pixels[i] = (float)drand48();
    Picture picture = {.image = {WIDTH, HEIGHT, 4, pixels}};
    EncodedImage encoded;
    Error error;
    assert_true(image_encode(&picture, &(Encoding){.format = IMAGE_FORMAT_PNG}, &encoded, &error));

    Image read = decoded(encoded);
    ByteImage developed = look_develop(&(Look){0}, &picture.image);
    assert_memory_equal(read.pixels, developed.pixels, image_bytes(&read));
    free(read.pixels);
    free(developed.pixels);
    free(encoded.data);
}

static void jpeg_stands_on_white_or_on_the_backdrop(void **state) {
    (void)state;
    Encoding jpeg = {.format = IMAGE_FORMAT_JPEG};
    assert_last_pixel(encode_flat(jpeg, 0.5f, NULL), 3, (int[]){202 * 257, 65535, 188 * 257}, 2 * 257);
    jpeg.look.has_backdrop = true;
    assert_last_pixel(encode_flat(jpeg, 0.5f, NULL), 3, (int[]){85 * 257, 188 * 257, 0}, 2 * 257);
}

static void only_a_whole_file_gives_its_tag(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(EVERY_ENCODING); i++) {
        EncodedImage encoded = encode_flat(EVERY_ENCODING[i], 0.5f, "job 7: frame 3");
        char *tag = image_read_tag((Bytes){encoded.data, encoded.size});
        assert_non_null(tag);
        assert_string_equal(tag, "job 7: frame 3");
        free(tag);
        for (size_t cut = 1; cut <= encoded.size; cut += 1 + cut / 8)
            assert_null(image_read_tag((Bytes){encoded.data, encoded.size - cut}));
        free(encoded.data);

        encoded = encode_flat(EVERY_ENCODING[i], 0.5f, NULL);
        assert_null(image_read_tag((Bytes){encoded.data, encoded.size}));
        free(encoded.data);
    }
}

static void a_texture_comes_back_at_its_depth(void **state) {
    (void)state;
    const PixelType types[] = {PIXEL_UINT8, PIXEL_UINT16, PIXEL_FLOAT};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        Image image = {WIDTH, HEIGHT, types[i], .linear = types[i] == PIXEL_FLOAT};
        image.pixels = memory_new(image_bytes(&image), 1);
        for (size_t pixel = 0; pixel < WIDTH * HEIGHT; pixel++)
            for (int channel = 0; channel < 4; channel++) /* a quarter multiplies and divides exactly */
                image_set_value(&image, pixel, channel, channel == 3 ? 0.25 : drand48() * 1.5);
        EncodedImage encoded;
        Error error;
        assert_true(image_encode_texture(&image, &encoded, &error));
        Image read = decoded(encoded);
        assert_true(read.type == image.type && read.linear == image.linear);
        assert_memory_equal(read.pixels, image.pixels, image_bytes(&image));
        free(read.pixels);
        free(encoded.data);
        free(image.pixels);
    }
}

static void a_depth_that_the_format_lacks_is_refused(void **state) {
    (void)state;
    Picture picture = {.image = {1, 1, 4, (float[4]){0}}};
    EncodedImage encoded;
    Error error;
    assert_false(
        image_encode(&picture, &(Encoding){.format = IMAGE_FORMAT_JPEG, .bits = 16}, &encoded, &error));
    assert_int_equal(error.kind, ERROR_INPUT);
    assert_string_equal(error.message, "JPEG cannot hold 16 bits a channel");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(png_has_straight_alpha_only_where_it_is_needed),
        cmocka_unit_test(png_holds_the_developed_image_across_its_bands),
        cmocka_unit_test(jpeg_stands_on_white_or_on_the_backdrop),
        cmocka_unit_test(only_a_whole_file_gives_its_tag),
        cmocka_unit_test(a_texture_comes_back_at_its_depth),
        cmocka_unit_test(a_depth_that_the_format_lacks_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
