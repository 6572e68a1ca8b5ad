/* What a job for Blender adds to descriptions and results. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "common/job/attachment.h"
#include "tests/support/jobs.h"

#define TEXT(text) ((Bytes){(const uint8_t *)(text), sizeof(text) - 1})

static void files_come_back_as_they_were_packed_and_no_part_passes_for_the_whole(void **state) {
    (void)state;
    const AttachedFile files[] = {
        {ATTACHED_LAYERS, TEXT("a\0b")}, {"outputs/mattes/été..png", {0}}, {"outputs/.x", TEXT("last")}};
    size_t size;
    Error error;
    uint8_t *packed = attachment_pack(files, COUNT_OF(files), &size, &error);
    AttachedFiles unpacked;
    assert_true(attachment_unpack((Bytes){packed, size}, &unpacked, &error));
    assert_int_equal(unpacked.count, COUNT_OF(files));
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const AttachedFile *found = attachment_find(&unpacked, files[i].name);
        assert_int_equal(found->bytes.size, files[i].bytes.size);
        assert_memory_equal(found->bytes.data, files[i].bytes.data, found->bytes.size);
    }
    assert_null(attachment_find(&unpacked, "outputs/other"));
    free(unpacked.items);

    size_t sound_parts = 0;
    for (size_t length = 0; length < size; length++) {
        uint8_t *part = memory_copy(packed, length);
        sound_parts += attachment_unpack((Bytes){part, length}, &unpacked, &error);
        free(unpacked.items);
        free(part);
    }
    assert_int_equal(sound_parts, COUNT_OF(files)); /* those that end between two files */
    free(packed);
}

static void a_name_that_could_leave_the_output_folder_is_refused(void **state) {
    (void)state;
    const char *const names[] = {"",
                                 "other.exr",
                                 "/etc/x",
                                 "outputs/",
                                 "outputs//x",
                                 "outputs/..",
                                 "outputs/./x",
                                 "outputs/../x",
                                 "outputs/a/",
                                 "outputs/a/../../x",
                                 "outputs/a\\b",
                                 "outputs/\033x",
                                 "outputs/\xff"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Error error;
        assert_null(attachment_pack(&(AttachedFile){.name = names[i]}, 1, &(size_t){0}, &error));
        uint8_t forged[64] = "SHEAFAT1";
        size_t length = strlen(names[i]) + 1;
        memcpy(forged + 8, names[i], length);
        assert_false(attachment_unpack((Bytes){forged, 8 + length + 8}, &(AttachedFiles){0}, &error));
        assert_non_null(strstr(error.message, "may not be named"));
    }
    const AttachedFile twice[] = {{.name = "outputs/a"}, {.name = "outputs/a"}};
    assert_null(attachment_pack(twice, 2, &(size_t){0}, &(Error){0}));
}

static void versions_fit_by_their_major_and_minor_number(void **state) {
    (void)state;
    assert_true(blender_version_fits((BlenderVersion){5, 2}, "5.2.1 LTS"));
    assert_false(blender_version_fits((BlenderVersion){5, 2}, "5.20.1"));
    assert_true(blender_version_fits((BlenderVersion){0}, "3.4.1"));
    assert_false(blender_version_fits((BlenderVersion){0}, "Blender"));
    const char *const wrong[] = {"5", "5.", "5.2.1", "0.0", "-5.2", "99999999999.1", "latest"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_false(VALUE_BLENDER_VERSION.parse(NULL, wrong[i], &(BlenderVersion){0}, &(Error){0}));
}

static void a_worker_learns_the_engine_and_its_scenes_own_settings(void **state) {
    (void)state;
    Settings settings = settings_default();
    settings.engine = ENGINE_EEVEE;
    settings.blender = (BlenderNeeds){{4, 5}, true};
    settings.denoise = true;
    Error error;
    Job *job = job_of_scene(&(Hash){0}, &settings, "1", &error);
    Series *series = job->series.items;
    series->samples = 4096;
    series->region = (Region){8, 16, 100, 50};
    series->may_split = series->needs_finishing = true;
    ARRAY_PUSH(&job->engine_reasons, (Name){"'Fur' is hair"});

    size_t size;
    uint8_t *bytes = job_encode(job, &size);
    Job *stored = job_decode((Bytes){bytes, size}, &error);
    free(bytes);
    assert_true(stored->series.items->may_split);
    assert_string_equal(stored->engine_reasons.items->text, "'Fur' is hair");
    Frame sent = job_frame(stored, 0), frame;
    bytes = frame_encode(&sent, &size);
    assert_true(frame_decode((Bytes){bytes, size}, &frame, &error));
    free(bytes);
    assert_int_equal(frame.settings.engine, ENGINE_EEVEE);
    assert_string_equal(blender_version_text(frame.settings.blender.version).text, "4.5");
    assert_true(frame.settings.blender.scripts && frame.needs_finishing);
    assert_int_equal(frame.settings.samples, 4096);
    assert_memory_equal(&frame.settings.region, &series->region, sizeof(Region));
    assert_int_equal(film_layout(&frame.settings).channels, RGBA_CHANNELS);

    job->settings.engine = ENGINE_AUTO;
    assert_false(job_seal(job, &error));
    job_free(stored);
    job_free(job);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_come_back_as_they_were_packed_and_no_part_passes_for_the_whole),
        cmocka_unit_test(a_name_that_could_leave_the_output_folder_is_refused),
        cmocka_unit_test(versions_fit_by_their_major_and_minor_number),
        cmocka_unit_test(a_worker_learns_the_engine_and_its_scenes_own_settings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
