#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "common/job/film_layout.h"
#include "common/net/packing.h"

/* Channel N of each block spans N bits. */
enum { BLOCKS = 3, CHANNELS = 33, HEADER = 5 };

static uint32_t pixels[BLOCKS * BLOCK_PIXELS][CHANNELS], unpacked[BLOCKS * BLOCK_PIXELS][CHANNELS];

static Bytes packed_example(void) {
    for (uint32_t pixel = 0; pixel < BLOCKS * BLOCK_PIXELS; pixel++) {
        for (uint32_t channel = 0; channel < CHANNELS; channel++) {
            uint32_t span = (uint32_t)((1ULL << channel) - 1), place = pixel % BLOCK_PIXELS;
            pixels[pixel][channel] =
                (UINT32_MAX - span) / 3 + (place == 9 ? span : place * 2654435761U & span);
        }
    }
    uint8_t *packed = memory_resize(NULL, packing_bound(BLOCKS, CHANNELS), 1);
    return (Bytes){packed, packing_pack((Bytes){(const uint8_t *)pixels, sizeof pixels}, CHANNELS, packed)};
}

static size_t unpack(Bytes packed, size_t room) {
    return packing_unpack(packed, CHANNELS, (uint8_t *)unpacked, room);
}

static void every_width_comes_back_whole_and_takes_no_more(void **state) {
    (void)state;
    Bytes packed = packed_example();
    assert_int_equal(packed.size, BLOCKS * (CHANNELS * HEADER + BLOCK_PIXELS / 8 * (32 * 33 / 2)));
    assert_int_equal(unpack(packed, sizeof unpacked), sizeof pixels);
    assert_memory_equal(unpacked, pixels, sizeof pixels);
    free((void *)packed.data);
}

static void anything_but_whole_blocks_that_fit_is_refused(void **state) {
    (void)state;
    Bytes packed = packed_example();
    for (size_t size = 1; size < packed.size; size++) {
        size_t block = packed.size / BLOCKS;
        assert_int_equal(unpack((Bytes){packed.data, size}, sizeof unpacked),
                         size % block ? 0 : size / block * sizeof pixels / BLOCKS);
    }
    assert_int_equal(unpack(packed, sizeof unpacked - 1), 0);
    free((void *)packed.data);
    const uint8_t too_wide[HEADER + 33 * BLOCK_PIXELS / 8] = {[HEADER - 1] = 33};
    assert_int_equal(
        packing_unpack((Bytes){too_wide, sizeof too_wide}, 1, (uint8_t *)unpacked, sizeof unpacked), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_width_comes_back_whole_and_takes_no_more),
        cmocka_unit_test(anything_but_whole_blocks_that_fit_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
