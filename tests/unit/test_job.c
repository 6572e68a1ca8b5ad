#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "common/job/job.h"
#include "common/job/passes.h"
#include "tests/support/jobs.h"
#include "tests/unit/support/view_tables.h"

static void set(Settings *settings, const char *name, const char *text) {
    Error error;
    assert_true(field_parse(fields_find(SETTINGS_TABLE, name), text, settings, &error));
}

/* A transform whose grade multiplies red by `red`, and whose table begins at `min_log2`. */
static bool add_view_transform(Job *job, float red, float min_log2, ViewTransformId *id) {
    float grade[3][3] = {{red, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    ViewGrid grid = eight_stop_grid(0, 2);
    grid.min_log2 = min_log2;
    Bytes table = packed_view_table(grid);
    bool added = view_transforms_add(&job->view_transforms, (Bytes){(const uint8_t *)grade, sizeof grade},
                                     table, id, &(Error){0});
    free((void *)table.data);
    return added;
}

/* Two views by two variants by three frames of one scene, and then a still of another, which brings a
 * view transform. */
static Job *batch(void) {
    Error error;
    Settings settings = settings_default();
    set(&settings, "region", "8,8,100,50");
    set(&settings, "env", "0.1,0.2,0.30000000000000004");
    set(&settings, "aov", "depth,albedo");
    set(&settings, "seed", "4294967295");
    Hash scene = hash_of("a", 1);
    Job *job = job_of_scene(&scene, &settings, "-2-2x2", &error);
    ARRAY_PUSH(&job->views, (View){VIEW_POSE, "côté", {1, 2, 3}, {0, 1e-9, 0}, 35});
    ARRAY_PUSH(&job->variants, (Name){"red"});
    job->look = (Look){TONE_MAP_AGX, -1.5, .has_backdrop = true, .backdrop = {0.25, 0.5, 1}};
    ARRAY_PUSH(&job->tags, (Name){"a100"});
    ARRAY_PUSH(&job->left_out, (Name){"b.glb: cut short"});
    job->series.items[0].view_count = job->series.items[0].variant_count = 2;
    Series still = {hash_of("b", 1), {"b"}, 640, 480, .fps = 30, .view_count = 1, .variant_count = 1};
    assert_true(frame_list_parse("7", &still.frames, &error));
    assert_true(add_view_transform(job, 3, -5, &still.view_transform));
    ARRAY_PUSH(&job->series, still);
    assert_true(job_seal(job, &error));
    return job;
}

static void frames_count_number_first_and_variant_last(void **state) {
    (void)state;
    Job *job = batch();
    assert_int_equal(job->frame_count, 13);
    assert_int_equal(job_frame(job, 2).number, 2);
    assert_string_equal(job_frame(job, 3).shot.view.name, "côté");
    assert_string_equal(job_frame(job, 3).shot.variant, "");
    assert_string_equal(job_frame(job, 6).shot.variant, "red");
    assert_int_equal(job_frame(job, 12).settings.width, 640);
    job_free(job);
}

static void a_job_and_its_frames_come_back_as_they_were(void **state) {
    (void)state;
    Error error;
    size_t size;
    Job *job = batch();
    uint8_t *bytes = job_encode(job, &size);
    Job *decoded = job_decode((Bytes){bytes, size}, &error);
    assert_non_null(decoded);
    assert_int_equal(decoded->frame_count, job->frame_count);
    assert_true(decoded->look.tone_map == TONE_MAP_AGX && decoded->look.exposure == -1.5);
    assert_true(decoded->look.has_backdrop && decoded->look.backdrop[0] == 0.25);
    assert_string_equal(decoded->tags.items[0].text, "a100");
    assert_string_equal(decoded->left_out.items[0].text, "b.glb: cut short");
    for (uint32_t index = 0; index < job->frame_count; index++) {
        Frame expected = job_frame(job, index), sent = job_frame(decoded, index), received;
        uint8_t *frame_bytes = frame_encode(&sent, &size);
        assert_true(frame_decode((Bytes){frame_bytes, size}, &received, &error));
        assert_int_equal(received.number, expected.number);
        assert_true(hash_equal(&received.shot.scene, &expected.shot.scene));
        assert_string_equal(received.shot.variant, expected.shot.variant);
        assert_true(received.shot.view.target[1] == expected.shot.view.target[1]);
        for (const Field *field = SETTINGS_TABLE; field->name; field++)
            assert_string_equal(field_format(field, &received.settings).text,
                                field_format(field, &expected.settings).text);
        assert_true(received.settings.environment_colour[2] == 0.1 + 0.2);
        free(frame_bytes);
    }
    free(bytes);
    job_free(decoded);
    job_free(job);
}

static void milestones_say_how_many_frames_have_their_assets(void **state) {
    (void)state;
    size_t size;
    Job *job = batch();
    for (size_t i = job->assets.count; i < 6; i++)
        ARRAY_PUSH(&job->assets, hash_of(&i, sizeof i));
    ARRAY_PUSH(&job->milestones, ((Milestone){1, 2}));
    ARRAY_PUSH(&job->milestones, ((Milestone){12, 4}));
    uint8_t *bytes = job_encode(job, &size);
    Job *decoded = job_decode((Bytes){bytes, size}, &(Error){0});
    const uint32_t supplied[] = {0, 0, 1, 1, 12, 12, 13};
    for (size_t assets = 0; assets < COUNT_OF(supplied); assets++)
        assert_int_equal(job_frames_supplied(decoded, assets), supplied[assets]);

    const Milestone unfit[] = {{1, 4}, {12, 2}, {13, 4}, {12, 6}};
    for (size_t i = 0; i < COUNT_OF(unfit); i++) {
        job->milestones.items[1] = unfit[i];
        assert_false(job_seal(job, &(Error){0}));
    }
    free(bytes);
    job_free(decoded);
    job_free(job);
}

static void each_frame_gets_the_view_transform_of_its_scene(void **state) {
    (void)state;
    size_t size;
    Job *job = batch();
    uint8_t *bytes = job_encode(job, &size);
    Job *decoded = job_decode((Bytes){bytes, size}, &(Error){0});
    const Look file = {TONE_MAP_FILE, .exposure = 2};
    Look without = job_look(decoded, 11, &file), with = job_look(decoded, 12, &file);
    assert_true(without.tone_map == TONE_MAP_NEUTRAL && !without.view_table && without.exposure == 2);
    assert_true(with.grade->matrix[0][0] == 3 && with.view_table->grid.min_log2 == -5 && with.exposure == 2);
    Look chosen = job_look(decoded, 12, &(Look){.tone_map = TONE_MAP_SRGB});
    assert_true(chosen.tone_map == TONE_MAP_SRGB && !chosen.grade && !chosen.view_table);

    const ViewTransformId absent[] = {{2, 1}, {1, 2}, {0, 1}, {1, 0}};
    for (size_t i = 0; i < COUNT_OF(absent); i++) {
        job->series.items[1].view_transform = absent[i];
        assert_false(job_seal(job, &(Error){0}));
    }
    free(bytes);
    job_free(decoded);
    job_free(job);
}

static void a_view_table_is_stored_once_and_their_number_is_limited(void **state) {
    (void)state;
    Job *job = job_new();
    ViewTransformId id;
    for (int scene = 0; scene < 30; scene++) {
        assert_true(add_view_transform(job, (float)(scene % 10), -8, &id));
        assert_true(id.grade == scene % 10 + 1U && id.table == 1);
    }
    for (int tables = 1; tables < JOB_MAX_VIEW_TABLES; tables++)
        assert_true(add_view_transform(job, 1, -8 - (float)tables / 8, &id));
    assert_false(add_view_transform(job, 1, -7, &id));
    assert_true(add_view_transform(job, 1, -8, &id));
    job_free(job);
}

static void a_damaged_job_is_refused_or_whole(void **state) {
    (void)state;
    Error error;
    size_t size;
    Job *job = batch();
    uint8_t *bytes = job_encode(job, &size);
    for (size_t length = 0; length < size; length++)
        assert_null(job_decode((Bytes){bytes, length}, &error));
    for (unsigned seed = 1, round = 0; round < 5000 && size; round++) {
        uint8_t *damaged = memory_copy(bytes, size);
        damaged[rand_r(&seed) % size] = (uint8_t)rand_r(&seed);
        Job *decoded = job_decode((Bytes){damaged, size}, &error);
        if (decoded)
            assert_in_range(job_frame(decoded, decoded->frame_count - 1).settings.width, 1, FRAME_MAX_SIDE);
        else
            assert_int_equal(error.kind, ERROR_INPUT);
        job_free(decoded);
        free(damaged);
    }
    assert_null(job_decode((Bytes){(const uint8_t *)"\xdd\x05\x00\x00\x00", 5}, &error));
    free(bytes);
    job_free(job);
}

static void the_ladder_has_a_preview_only_for_many_samples(void **state) {
    (void)state;
    assert_int_equal(pass_count(0, 64), 1);
    assert_int_equal(pass_end(0, 65), 16);
    assert_int_equal(pass_end(16, 3000), 1024);
    assert_int_equal(pass_end(100, 3000), 1024);
    assert_int_equal(pass_count(0, 3000), 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_count_number_first_and_variant_last),
        cmocka_unit_test(a_job_and_its_frames_come_back_as_they_were),
        cmocka_unit_test(milestones_say_how_many_frames_have_their_assets),
        cmocka_unit_test(each_frame_gets_the_view_transform_of_its_scene),
        cmocka_unit_test(a_view_table_is_stored_once_and_their_number_is_limited),
        cmocka_unit_test(a_damaged_job_is_refused_or_whole),
        cmocka_unit_test(the_ladder_has_a_preview_only_for_many_samples),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
