#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "common/base/memory.h"
#include "common/image/look.h"
#include "tests/unit/support/develop.h"
#include "tests/unit/support/view_tables.h"

typedef struct Colour {
    float r, g, b, a;
} Colour;

static Colour apply(Look look, Colour linear) {
    float shown[4];
    look_apply(&look, (float[4]){linear.r, linear.g, linear.b, linear.a}, shown);
    return (Colour){shown[0], shown[1], shown[2], shown[3]};
}

static Colour grey(float value) {
    return (Colour){value, value, value, 1};
}

static float decoded(float shown) {
    return shown <= 0.04045f ? shown / 12.92f : powf((shown + 0.055f) / 1.055f, 2.4f);
}

static void srgb_follows_the_standard_curve(void **state) {
    (void)state;
    Look look = {.tone_map = TONE_MAP_SRGB};
    assert_float_equal(apply(look, grey(0.002f)).r, 0.02584f, 1e-5f);
    assert_float_equal(apply(look, grey(0.18f)).g, 0.46136f, 1e-5f);
    assert_float_equal(apply(look, grey(7)).b, 1, 1e-6f);
    look.exposure = -2;
    assert_float_equal(apply(look, grey(0.72f)).g, 0.46136f, 1e-5f);
}

static void neutral_shows_a_lit_base_colour_as_itself(void **state) {
    (void)state;
    Colour shown = apply((Look){0}, (Colour){0.74f, 0.34f, 0.14f, 1});
    assert_float_equal(decoded(shown.r), 0.7f, 1e-5f);
    assert_float_equal(decoded(shown.g), 0.3f, 1e-5f);
    assert_float_equal(decoded(shown.b), 0.1f, 1e-5f);
}

static void neutral_compresses_and_desaturates_highlights(void **state) {
    (void)state;
    Colour shown = apply((Look){0}, (Colour){4, 0, 0, 1});
    assert_float_equal(decoded(shown.r), 0.98345f, 1e-4f);
    assert_float_equal(decoded(shown.g), 0.30638f, 1e-4f);
}

/* The levels are those of a 16-bit PNG that Blender 5.2 saved, scaled to 255. */
static void agx_gives_blenders_colours(void **state) {
    (void)state;
    static const struct {
        float linear[3], levels[3];
    } MEASURED[] = {
        {{0.18f, 0.18f, 0.18f}, {117.64f, 117.64f, 117.65f}},
        {{1, 1, 1}, {196.60f, 196.60f, 196.60f}},
        {{12, 12, 12}, {251.10f, 251.10f, 251.11f}},
        {{0.002f, 0.002f, 0.002f}, {2.57f, 2.57f, 2.57f}},
        {{1, 0, 0}, {218.79f, 57.14f, 32.95f}},
        {{0, 1, 0}, {110.28f, 197.02f, 81.20f}},
        {{0, 0, 1}, {20.17f, 86.09f, 209.48f}},
        {{0.05f, 0, 0.02f}, {54.18f, 1.55f, 31.75f}},
        {{0, 0.01f, 0.01f}, {0.22f, 18.22f, 18.51f}},
        {{200, 0, 0}, {255.00f, 254.65f, 252.35f}},
        {{0, 0, 60}, {231.89f, 239.82f, 255.00f}},
        {{3, 3, 0}, {229.39f, 224.69f, 171.60f}},
        {{0.8f, 0.3f, 0.05f}, {197.28f, 139.94f, 81.75f}},
        {{0.02f, 0.1f, 0.5f}, {34.24f, 100.81f, 175.80f}},
        {{3000, 40, 1}, {255.00f, 255.00f, 255.00f}},
    };
    for (size_t i = 0; i < COUNT_OF(MEASURED); i++) {
        const float *linear = MEASURED[i].linear, *levels = MEASURED[i].levels;
        Colour shown = apply((Look){.tone_map = TONE_MAP_AGX}, (Colour){linear[0], linear[1], linear[2], 1});
        assert_float_equal(255 * shown.r, levels[0], 0.1f);
        assert_float_equal(255 * shown.g, levels[1], 0.1f);
        assert_float_equal(255 * shown.b, levels[2], 0.1f);
    }
}

static void every_tone_map_rises_from_black_to_white(void **state) {
    (void)state;
    for (ToneMap map = TONE_MAP_NEUTRAL; map <= TONE_MAP_SRGB; map++) {
        Look look = {.tone_map = map};
        float last = 0;
        for (int step = -80; step <= 80; step++) {
            float shown = apply(look, grey(exp2f((float)step / 4))).g;
            assert_true(shown >= last - 1e-4f);
            last = shown;
        }
        assert_true(last > 0.995f);
        assert_true(apply(look, grey(INFINITY)).g > 0.995f);
        assert_true(apply(look, grey(NAN)).g == 0 && apply(look, grey(-1)).g == 0);
    }
}

static void an_edge_keeps_the_colour_of_its_surface(void **state) {
    (void)state;
    Colour whole = apply((Look){0}, (Colour){2, 1, 0.4f, 1});
    Colour edge = apply((Look){0}, (Colour){0.5f, 0.25f, 0.1f, 0.25f});
    assert_float_equal(edge.b, whole.b, 1e-6f);
    assert_float_equal(edge.a, 0.25f, 0);
}

static void a_white_backdrop_is_white_and_takes_shadows(void **state) {
    (void)state;
    Look look = {.exposure = -3, .has_backdrop = true, .backdrop = {1, 1, 1}};
    assert_float_equal(apply(look, (Colour){0}).r, 1, 1e-6f);
    Colour shadow = apply(look, (Colour){.a = 0.75f});
    assert_float_equal(decoded(shadow.r), 0.25f, 1e-5f);
    assert_float_equal(shadow.a, 1, 0);
}

static ViewTable *unpacked_table(ViewGrid grid) {
    Bytes packed = packed_view_table(grid);
    ViewTable *table = view_table_unpack(packed, &(Error){0});
    free((void *)packed.data);
    return table;
}

static void a_view_table_takes_stops_through_each_of_its_cubes(void **state) {
    (void)state;
    /* Every order of the three fractions within a cell, ties, and both ends. */
    static const float PLACES[] = {0, 0.1f, 0.3f, 0.45f, 0.95f, 1};
    for (uint32_t cubes = 0; cubes <= 2; cubes++) {
        ViewTable *table = unpacked_table(eight_stop_grid(cubes > 1 ? 4 : 0, cubes ? 3 : 0));
        for (int i = 0; i < 6 * 6 * 6; i++) {
            float place[3] = {PLACES[i % 6], PLACES[i / 6 % 6], PLACES[i / 36]}, shown[4];
            float linear[4] = {exp2f(8 * place[0] - 8), exp2f(8 * place[1] - 8), exp2f(8 * place[2] - 8), 1};
            look_apply(&(Look){TONE_MAP_FILE, .view_table = table}, linear, shown);
            for (uint32_t channel = 0; channel < 3; channel++)
                assert_float_equal(shown[channel], place[(channel + cubes) % 3], 1e-4f);
        }
        free(table);
    }
}

typedef struct PackedGrade {
    float matrix[3][3];
    GradeCurve curves[3];
} PackedGrade;

/* Its curves add 1/64, and its matrix then halves. */
static PackedGrade lifting_grade(void) {
    PackedGrade grade = {.matrix = {{0.5f, 0, 0}, {0, 0.5f, 0}, {0, 0, 0.5f}}};
    for (GradeCurve *curve = grade.curves; curve < grade.curves + 3; curve++) {
        *curve = (GradeCurve){.min = 0, .max = 0.125f};
        for (int i = 0; i < GRADE_CURVE_KNOTS; i++)
            curve->knots[i] = 1.0f / 64 + curve->max * (float)i / (GRADE_CURVE_KNOTS - 1);
    }
    return grade;
}

static Grade *unpacked_grade(PackedGrade packed, size_t size) {
    return grade_unpack((Bytes){(const uint8_t *)&packed, size}, &(Error){0});
}

static void curves_come_before_coverage_and_exposure_and_spare_the_backdrop(void **state) {
    (void)state;
    ViewTable *table = unpacked_table(eight_stop_grid(0, 0));
    Grade *grade = unpacked_grade(lifting_grade(), sizeof(PackedGrade));
    Look look = {TONE_MAP_FILE, .exposure = -1, .grade = grade, .view_table = table};
    /* Green lies beyond the curve's last knot. */
    Colour shown = apply(look, (Colour){1.0f / 64, 31.0f / 64, 0, 0.5f});
    assert_float_equal(shown.r, 2.0f / 8, 1e-4f);
    assert_float_equal(shown.g, 6.0f / 8, 1e-4f);
    assert_float_equal(shown.b, 1.0f / 8, 1e-4f);
    assert_float_equal(look_gain(&look), 0.25, 1e-6);

    look = (Look){TONE_MAP_FILE, 2, .has_backdrop = true, .grade = grade, .view_table = table};
    assert_true(apply(look, (Colour){0}).r == 0);
    free(grade);
    free(table);
}

static void a_table_or_a_grade_out_of_bounds_is_refused(void **state) {
    (void)state;
    ViewGrid grids[] = {eight_stop_grid(1, 0), eight_stop_grid(0, VIEW_CUBE_MAX_SIZE + 1),
                        eight_stop_grid(0, 0), eight_stop_grid(0, 0), eight_stop_grid(0, 0)};
    grids[2].matrix[2][1] = NAN;
    grids[3].max_log2 = grids[3].min_log2;
    grids[4].min_log2 = -INFINITY;
    for (size_t i = 0; i < COUNT_OF(grids); i++)
        assert_null(unpacked_table(grids[i]));

    Error error;
    Bytes packed = packed_view_table(eight_stop_grid(0, 3));
    for (size_t size = 0; size < packed.size; size++)
        assert_null(view_table_unpack((Bytes){packed.data, size}, &error));
    /* A header that promises fewer or more nodes than the stream has. */
    const uint32_t wrong_sizes[] = {0, 2, 4, UINT32_MAX};
    for (size_t i = 0; i < COUNT_OF(wrong_sizes); i++) {
        ((ViewGrid *)packed.data)->sizes[1] = wrong_sizes[i];
        assert_null(view_table_unpack(packed, &error));
        assert_int_equal(error.kind, ERROR_INPUT);
    }
    free((void *)packed.data);

    PackedGrade infinite = lifting_grade(), without_span = lifting_grade();
    infinite.curves[2].knots[7] = INFINITY;
    without_span.curves[1].max = 0;
    assert_null(unpacked_grade(infinite, sizeof infinite));
    assert_null(unpacked_grade(without_span, sizeof without_span));
    assert_null(unpacked_grade(lifting_grade(), sizeof(PackedGrade) - sizeof(GradeCurve)));
}

static void developed_bytes_are_the_nearest_levels(void **state) {
    (void)state;
    enum { WIDTH = 20000 };
    FloatImage ramp = {WIDTH, 1, 4, NEW_ARRAY(float, 4 * WIDTH)};
    for (int i = 0; i < 4 * WIDTH; i++)
        ramp.pixels[i] = i % 4 == 3 ? 1 : powf((float)i / (3.9f * WIDTH), 3);
    Look look = {.tone_map = TONE_MAP_SRGB};
    ByteImage bytes = look_develop(&look, &ramp);
    for (int i = 0; i < 4 * WIDTH; i++) {
        float shown[4];
        look_apply(&look, &ramp.pixels[i - i % 4], shown);
        assert_float_equal(bytes.pixels[i], shown[i % 4] * 255, 0.53f);
    }
    free(bytes.pixels);
    free(ramp.pixels);
}

static void a_row_of_any_width_is_its_pixels_one_by_one(void **state) {
    (void)state;
    enum { WIDEST = 9, CHANNELS = 5, UNTOUCHED = 0xa5 };
    float pixels[WIDEST * CHANNELS];
    for (int i = 0; i < WIDEST * CHANNELS; i++)
        pixels[i] = (float)(i * 7 % 11) / 8;
    Look look = {0};
    for (uint32_t size = 1; size <= 2; size++)
        for (uint32_t width = 1; width <= WIDEST; width++) {
            uint8_t row[8 * WIDEST + 1], *at = memset(row, UNTOUCHED, sizeof row);
            look_develop_row(&look, &(FloatImage){width, 1, CHANNELS, pixels}, 0, 8 * size, row);
            for (size_t i = 0; i < (size_t)4 * width; i++, at += size) {
                float shown[4];
                look_apply(&look, pixels + i / 4 * CHANNELS, shown);
                assert_float_equal((size == 1 ? at[0] : at[0] << 8 | at[1]),
                                   shown[i % 4] * (size == 1 ? 255 : 65535), 0.51f);
            }
            assert_int_equal(*at, UNTOUCHED);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(srgb_follows_the_standard_curve),
        cmocka_unit_test(neutral_shows_a_lit_base_colour_as_itself),
        cmocka_unit_test(neutral_compresses_and_desaturates_highlights),
        cmocka_unit_test(agx_gives_blenders_colours),
        cmocka_unit_test(every_tone_map_rises_from_black_to_white),
        cmocka_unit_test(an_edge_keeps_the_colour_of_its_surface),
        cmocka_unit_test(a_white_backdrop_is_white_and_takes_shadows),
        cmocka_unit_test(a_view_table_takes_stops_through_each_of_its_cubes),
        cmocka_unit_test(curves_come_before_coverage_and_exposure_and_spare_the_backdrop),
        cmocka_unit_test(a_table_or_a_grade_out_of_bounds_is_refused),
        cmocka_unit_test(developed_bytes_are_the_nearest_levels),
        cmocka_unit_test(a_row_of_any_width_is_its_pixels_one_by_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
