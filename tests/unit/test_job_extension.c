#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "common/job/job_extension.h"
#include "tests/support/jobs.h"

enum { FRAMES = 5 };

/* Each frame's root is its only asset. */
static Hash roots[FRAMES];

static Bytes roots_between(size_t start, size_t end) {
    return (Bytes){(const uint8_t *)(roots + start), (end - start) * HASH_SIZE};
}

static Extension frames_between(uint32_t start, uint32_t end) {
    return (Extension){{start, start}, roots_between(start, end), roots_between(start, end)};
}

static Job *job_with_its_first_frame(void) {
    Error error;
    for (size_t i = 0; i < FRAMES; i++)
        roots[i] = hash_of(&i, sizeof i);
    Settings settings = settings_default();
    Job *job = job_of_scene(roots, &settings, "1-5", &error);
    job->series.items[0].snapshots = 1;
    job->snapshots_to_come = FRAMES - 1;
    for (size_t i = 0; i < FRAMES; i++)
        ARRAY_PUSH(&job->snapshots, i ? (Hash){0} : roots[0]);
    job->assets.count = 0;
    ARRAY_PUSH(&job->assets, roots[0]);
    assert_true(job_seal(job, &error));
    return job;
}

static bool extend(Job *job, Extension extension) {
    return job_extend(job, &extension, &(Error){0});
}

static Job *reencoded(const Job *job) {
    size_t size;
    uint8_t *bytes = job_encode(job, &size);
    Job *decoded = job_decode((Bytes){bytes, size}, &(Error){0});
    free(bytes);
    return decoded;
}

static void frames_are_supplied_only_with_their_roots_and_assets(void **state) {
    (void)state;
    Job *job = job_with_its_first_frame();
    assert_int_equal(job_frames_supplied(job, 1), 1);
    assert_true(extend(job, frames_between(1, 3)));
    assert_true(extend(job, (Extension){{3, 3}, .roots = roots_between(2, 3)}));
    Job *decoded = reencoded(job);
    assert_int_equal(decoded->frame_count, FRAMES);
    assert_int_equal(job_frames_supplied(decoded, 2), 1);
    assert_int_equal(job_frames_supplied(decoded, 3), 4);
    assert_true(extend(decoded, (Extension){{4, 3}, roots_between(4, 5), roots_between(4, 5)}));
    assert_int_equal(job_frames_supplied(decoded, 3), 4);
    assert_int_equal(job_frames_supplied(decoded, 4), FRAMES);
    Frame last = job_frame(decoded, 4);
    assert_true(hash_equal(&last.shot.scene, &roots[4]));
    job_free(decoded);
    job_free(job);
}

static void an_extension_may_repeat_but_not_differ_or_leave_a_gap(void **state) {
    (void)state;
    Job *job = job_with_its_first_frame();
    assert_true(extend(job, frames_between(1, 3)));
    assert_true(extend(job, frames_between(1, 2)));
    assert_false(extend(job, frames_between(4, 5)));
    assert_false(extend(job, (Extension){{2, 2}, roots_between(3, 5), roots_between(2, 4)}));
    assert_false(extend(job, (Extension){{2, 2}, roots_between(2, 4), roots_between(3, 5)}));
    assert_false(extend(job, (Extension){{2, 2}, roots_between(2, 3), roots_between(2, 4)}));
    assert_false(extend(job, (Extension){{3, 3}, .roots = roots_between(0, 3)}));
    assert_int_equal(job->snapshots_to_come, 2);
    assert_true(extend(job, frames_between(2, 5)));
    assert_memory_equal(job->snapshots.items, roots, sizeof roots);
    assert_int_equal(job->assets.count, FRAMES);
    job_free(job);
}

static void a_copy_from_before_an_extension_stays_as_it_was(void **state) {
    (void)state;
    Job *job = job_with_its_first_frame();
    job->assets.capacity = 1;
    Job borrowed = *job;
    assert_true(extend(job, frames_between(1, 5)));
    Job *decoded = reencoded(&borrowed);
    assert_int_equal(decoded->snapshots_to_come, FRAMES - 1);
    assert_memory_equal(decoded->assets.items, roots, HASH_SIZE);
    job_free(decoded);
    job_free(job);
}

static void a_job_never_lacks_its_first_root(void **state) {
    (void)state;
    Job *job = job_with_its_first_frame();
    job->snapshots_to_come = FRAMES;
    assert_null(reencoded(job));
    job_free(job);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_are_supplied_only_with_their_roots_and_assets),
        cmocka_unit_test(an_extension_may_repeat_but_not_differ_or_leave_a_gap),
        cmocka_unit_test(a_copy_from_before_an_extension_stays_as_it_was),
        cmocka_unit_test(a_job_never_lacks_its_first_root),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
