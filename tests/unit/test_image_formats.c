/* The image formats that Sheaf decodes itself. Run it from the top of the checkout. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "common/base/file.h"
#include "common/image/decode.h"
#include "tests/support/random_images.h"

static void assert_round_trips(RandomImage (*make)(uint64_t *seed)) {
    for (uint64_t seed = 1, round = 0; round < 200; round++) {
        RandomImage made = make(&seed);
        Bytes file = written_bytes(&made.file);
        Image image;
        Error error;
        assert_true(image_decode_for_import(file, &image, &error));
        assert_true(image.width == made.image.width && image.height == made.image.height);
        assert_true(image.type == made.image.type && image.linear == made.image.linear);
        assert_memory_equal(image.pixels, made.image.pixels, image_bytes(&image));
        free(image.pixels);
        assert_false(image_decode_for_import((Bytes){file.data, file.size - 1}, &image, &error));
        assert_non_null(strstr(error.message, "cut off"));
        random_image_clear(&made);
    }
}

static void tga_of_every_kind_depth_and_order(void **state) {
    (void)state;
    assert_round_trips(random_tga);
}

static void dds_of_plain_texels(void **state) {
    (void)state;
    assert_round_trips(random_dds);
}

static void ktx2_of_plain_texels(void **state) {
    (void)state;
    assert_round_trips(random_plain_ktx2);
}

static void ktx2_of_etc1s(void **state) {
    (void)state;
    assert_round_trips(random_etc1s);
}

static uint32_t checksum_of_pixels(Bytes file) {
    Image image;
    assert_true(image_decode_for_import(file, &image, &(Error){0}));
    uint32_t checksum = crc32(0, image.pixels, image_bytes(&image));
    free(image.pixels);
    return checksum;
}

/* The checksums are of what Basis Universal's own transcoder makes of these files. Its encoder made the
 * second, with alpha, mipmaps, predicted endpoints and runs. */
static void basis_decodes_as_its_makers_decode_it(void **state) {
    (void)state;
    RandomImage every_mode = random_uastc(&(uint64_t){1}, 64);
    assert_int_equal(checksum_of_pixels(written_bytes(&every_mode.file)), 0x9bd11e8b);
    random_image_clear(&every_mode);
    Bytes file;
    assert_true(file_map("tests/farm/fixtures/quarters.ktx2", &file, &(Error){0}));
    assert_int_equal(checksum_of_pixels(file), 0x71f270a3);
    file_unmap(file);
}

/* One pixel of 32 bits, whose header gives it no alpha. */
static void a_tgas_extension_area_has_the_last_word_on_alpha(void **state) {
    (void)state;
    enum { AREA_AT = 22, AREA_SIZE = 495 };
    const uint8_t shown[][4] = {[2] = {30, 20, 10, 255}, [3] = {30, 20, 10, 51}, [4] = {150, 100, 50, 51}};
    for (int type = 2; type <= 4; type++) {
        uint8_t file[AREA_AT + AREA_SIZE + 26] = {
            [2] = 2, [12] = 1, [14] = 1, [16] = 32, [18] = 10, 20, 30, 51};
        file[AREA_AT + AREA_SIZE - 1] = type;
        file[AREA_AT + AREA_SIZE] = AREA_AT;
        memcpy(file + sizeof file - 18, "TRUEVISION-XFILE.", 18);
        Image image;
        assert_true(image_decode_for_import((Bytes){file, sizeof file}, &image, &(Error){0}));
        assert_memory_equal(image.pixels, shown[type], 4);
        free(image.pixels);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tga_of_every_kind_depth_and_order),
        cmocka_unit_test(a_tgas_extension_area_has_the_last_word_on_alpha),
        cmocka_unit_test(dds_of_plain_texels),
        cmocka_unit_test(ktx2_of_plain_texels),
        cmocka_unit_test(ktx2_of_etc1s),
        cmocka_unit_test(basis_decodes_as_its_makers_decode_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
