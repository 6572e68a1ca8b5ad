/* The part of KHR_meshopt_compression that Sheaf decodes itself. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "client/import/gltf/meshopt.h"
#include "tests/support/random_meshopt.h"

static void streams_give_their_elements_back_and_are_refused_when_cut(void **state) {
    (void)state;
    for (uint64_t seed = 1, round = 0; round < 100; round++) {
        RandomStream stream = random_stream(&seed);
        Bytes data = written_bytes(&stream.data);
        uint8_t *elements = memory_new(stream.count, stream.stride);
        assert_int_equal(
            meshopt_decode_attributes(elements, stream.count, stream.stride, data.data, data.size), 0);
        assert_memory_equal(elements, stream.elements + stream.stride, stream.count * stream.stride);
        assert_int_not_equal(
            meshopt_decode_attributes(elements, stream.count, stream.stride, data.data, data.size - 1), 0);
        free(elements);
        random_stream_clear(&stream);
    }
}

/* Of 8 bits, and of 4 bits in 8; then of 10 bits in 16. */
static void colours_come_back_at_full_scale(void **state) {
    (void)state;
    uint8_t narrow[] = {100, 20, (uint8_t)-30, 0x80 | 0x7f, 7, (uint8_t)-3, 2, 0x08 | 0x02};
    meshopt_unfilter_colours(narrow, 2, 4);
    assert_memory_equal(narrow, ((uint8_t[]){150, 70, 110, 255, 2 * 17, 9 * 17, 8 * 17, 4 * 17}),
                        sizeof narrow);
    uint16_t wide[] = {341, 341, (uint16_t)-341, 0x200};
    meshopt_unfilter_colours(wide, 1, 8);
    assert_memory_equal(wide, ((uint16_t[]){65535, 0, 21845, 0}), sizeof wide);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(streams_give_their_elements_back_and_are_refused_when_cut),
        cmocka_unit_test(colours_come_back_at_full_scale),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
