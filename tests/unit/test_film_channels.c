/* The table of film channels, as the settings and a film's layout read it. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "common/job/film_layout.h"

static Settings with_aovs(const char *words) {
    Settings settings = settings_default();
    Error error;
    assert_true(field_parse(fields_find(SETTINGS_TABLE, "aov"), words, &settings, &error));
    return settings;
}

/* Release 1's frames and spools lie like this, whatever rows have been added since. */
static void stored_films_keep_their_layout(void **state) {
    (void)state;
    static const struct {
        const char *aovs;
        bool denoise;
        uint32_t channels, albedo, normal, depth;
    } FILMS[] = {
        {"depth,normal,albedo", false, 11, 4, 7, 10},
        {"albedo", false, 7, 4, 0, 0},
        {"normal,depth", false, 8, 0, 4, 7},
        {"depth", false, 5, 0, 0, 4},
        {"depth", true, 11, 4, 7, 10},
        {"normal", true, 10, 4, 7, 0},
    };
    for (size_t i = 0; i < COUNT_OF(FILMS); i++) {
        Settings settings = with_aovs(FILMS[i].aovs);
        settings.denoise = FILMS[i].denoise;
        FilmLayout layout = film_layout(&settings);
        assert_int_equal(layout.channels, FILMS[i].channels);
        assert_int_equal(layout.aovs[AOV_ALBEDO], FILMS[i].albedo);
        assert_int_equal(layout.aovs[AOV_NORMAL], FILMS[i].normal);
        assert_int_equal(layout.aovs[AOV_DEPTH], FILMS[i].depth);
        for (uint32_t channel = 0; channel < layout.channels; channel++)
            assert_int_equal(film_combination(&layout, channel),
                             channel && channel == FILMS[i].depth ? COMBINE_FIRST_SAMPLE : COMBINE_MEAN);
    }
}

static void every_row_is_a_word_of_the_option(void **state) {
    (void)state;
#define CHECK_WORD(id, name, components, combination, precision, exr_names) \
    assert_int_equal(with_aovs(#name).aovs, AOV_BIT(AOV_##id));
    OPTION_AOVS(CHECK_WORD)
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stored_films_keep_their_layout),
        cmocka_unit_test(every_row_is_a_word_of_the_option),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
