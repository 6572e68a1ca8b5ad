/* The library as a binding sees it: nothing of Sheaf's is included but the public header. */
#include <ftw.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#include "client/sheaf.h"

#define SCENE "examples/harvest.glb"

enum { WIDTH = 16, HEIGHT = 8 };

static char folder[] = "/tmp/sheaf-library-XXXXXX";
static SheafError *error;

typedef struct Path {
    char text[128];
} Path;

static Path in_folder(const char *name) {
    Path path;
    snprintf(path.text, sizeof path.text, "%s/%s", folder, name);
    return path;
}

static void set(SheafOptions *options, const char *name, const char *value) {
    if (!sheaf_options_set(options, name, value, error))
        fail_msg("%s", sheaf_error_message(error));
}

static SheafOptions *tiny_render(void) {
    SheafOptions *options = sheaf_options_new();
    sheaf_options_add_scene(options, SCENE);
    set(options, "size", "16x8");
    set(options, "samples", "2");
    set(options, "cache", in_folder("cache").text);
    return options;
}

static void assert_failed(SheafErrorKind kind, const char *words) {
    assert_int_equal(sheaf_error_kind(error), kind);
    if (!strstr(sheaf_error_message(error), words))
        fail_msg("'%s' is not in '%s'", words, sheaf_error_message(error));
}

/* Standard output and error, while they go to a file. Nothing may be asserted meanwhile. */
typedef struct Capture {
    FILE *file;
    int output, errors;
} Capture;

static Capture capture_begin(void) {
    fflush(NULL);
    Capture capture = {tmpfile(), dup(STDOUT_FILENO), dup(STDERR_FILENO)};
    dup2(fileno(capture.file), STDOUT_FILENO);
    dup2(fileno(capture.file), STDERR_FILENO);
    return capture;
}

static void assert_nothing_was_printed(Capture capture) {
    char printed[256] = "";
    fflush(NULL);
    dup2(capture.output, STDOUT_FILENO);
    dup2(capture.errors, STDERR_FILENO);
    close(capture.output);
    close(capture.errors);
    assert_true(pread(fileno(capture.file), printed, sizeof printed - 1, 0) >= 0);
    fclose(capture.file);
    assert_string_equal(printed, "");
}

typedef struct Heard {
    char log[4096];
    Path files[2];
    int ends;
    float preview_sum;
    SheafCancel *cancel;
} Heard;

static void hear_line(void *context, SheafLogLevel level, const char *line) {
    (void)level;
    Heard *heard = context;
    size_t used = strlen(heard->log);
    snprintf(heard->log + used, sizeof heard->log - used, "%s\n", line);
}

static void hear_file(void *context, uint32_t frame_index, const char *path) {
    Path *file = &((Heard *)context)->files[frame_index];
    snprintf(file->text, sizeof file->text, "%s", access(path, F_OK) == 0 ? path : "not there");
}

static void hear_end(void *context, SheafMonitor *monitor) {
    Heard *heard = context;
    heard->ends++;
    sheaf_monitor_refresh_preview(monitor, WIDTH, error);
    const SheafPreview *preview = sheaf_monitor_preview(monitor);
    for (size_t i = 0; preview && i < (size_t)preview->image.width * preview->image.height; i++)
        heard->preview_sum += preview->image.pixels[4 * i];
}

static void cancel_on_progress(void *context, SheafMonitor *monitor) {
    (void)monitor;
    sheaf_cancel_request(((Heard *)context)->cancel);
}

static void a_render_tells_its_callbacks_and_prints_nothing(void **state) {
    (void)state;
    SheafOptions *options = tiny_render();
    set(options, "frames", "1-2");
    set(options, "output", in_folder("frame-#.png").text);
    set(options, "keep-raw", "true");
    Heard heard = {0};
    SheafObserver observer = {&heard, .ended = hear_end, .delivered = hear_file};
    char *status;
    sheaf_log_set_callback(hear_line, &heard);
    Capture capture = capture_begin();
    bool done = sheaf_render(options, NULL, &observer, &status, error);
    sheaf_log_set_callback(NULL, NULL);
    assert_nothing_was_printed(capture);

    assert_true(done);
    assert_non_null(strstr(status, "\"state\":\"done\""));
    assert_string_equal(heard.files[0].text, in_folder("frame-1.png").text);
    assert_string_equal(heard.files[1].text, in_folder("frame-2.png").text);
    assert_int_equal(heard.ends, 1);
    assert_non_null(strstr(heard.log, "--keep-raw does nothing without --denoise"));
    assert_non_null(strstr(heard.log, "Wrote 2 frames"));
    sheaf_free(status);
    sheaf_options_free(options);
}

/* The options are freed at once, since a plan has its own. */
static SheafPlan *plan_with_samples(const char *samples) {
    SheafOptions *options = tiny_render();
    set(options, "samples", samples);
    SheafPlan *plan = sheaf_plan_new(options, NULL, error);
    sheaf_options_free(options);
    assert_non_null(plan);
    return plan;
}

static void assert_frame_is_lit(SheafJob *job) {
    SheafImage image;
    assert_true(sheaf_job_read_frame(job, 0, &image, error));
    assert_true(image.width == WIDTH && image.height == HEIGHT && image.channels == 4);
    float red = 0;
    for (size_t i = 0; i < WIDTH * HEIGHT; i++)
        red += image.pixels[4 * i];
    assert_true(red > 0);
    sheaf_free(image.pixels);
}

static void a_farm_goes_on_after_a_wait_is_cancelled(void **state) {
    (void)state;
    Heard heard = {.cancel = sheaf_cancel_new()};
    SheafOptions *options = tiny_render();
    SheafFarm *farm = sheaf_farm_start(options, heard.cancel, error);
    assert_non_null(farm);
    SheafPlan *plan = plan_with_samples("2");
    assert_int_equal(sheaf_plan_frame_count(plan), 1);

    /* With its worker drained, the job cannot end before the wait is cancelled. */
    SheafJob *first = sheaf_farm_submit(farm, plan, NULL, error);
    assert_true(first && sheaf_job_wait(first, NULL, error));
    assert_true(sheaf_farm_drain(farm, "this machine", true, error));
    SheafJob *job = sheaf_farm_submit(farm, plan, NULL, error);
    assert_non_null(job);
    assert_false(sheaf_job_wait(job, &(SheafObserver){&heard, 0.01, .progress = cancel_on_progress}, error));
    assert_failed(SHEAF_ERROR_CANCELLED, "interrupted");
    assert_false(sheaf_job_has_ended(job));

    sheaf_cancel_reset(heard.cancel);
    assert_false(sheaf_job_read_frame(job, 0, &(SheafImage){0}, error));
    assert_failed(SHEAF_ERROR_FAILED, "not finished");
    assert_true(sheaf_farm_drain(farm, "this machine", false, error));
    set(options, "output", in_folder("later.exr").text);
    SheafObserver observer = {&heard, .ended = hear_end, .delivered = hear_file};
    assert_true(sheaf_job_deliver(job, options, &observer, error));
    assert_string_equal(heard.files[0].text, in_folder("later.exr").text);
    assert_true(heard.preview_sum > 0);
    assert_frame_is_lit(job);

    assert_true(sheaf_job_steer(job, SHEAF_ACTION_REMOVE, 0, error));
    assert_null(sheaf_job_status(job, error));
    sheaf_job_free(job);
    sheaf_job_free(first);
    sheaf_farm_close(farm);
    sheaf_plan_free(plan);
    sheaf_options_free(options);
    sheaf_cancel_free(heard.cancel);
}

static void failures_are_returned_and_not_printed(void **state) {
    (void)state;
    SheafOptions *options = sheaf_options_new();
    assert_false(sheaf_options_set(options, "sample", "2", error));
    assert_failed(SHEAF_ERROR_INPUT, "unknown option 'sample'");
    assert_false(sheaf_options_set(options, "samples", "0", error));
    assert_failed(SHEAF_ERROR_INPUT, "whole number");
    assert_false(sheaf_options_is_set(options, "samples"));
    assert_null(sheaf_plan_new(options, NULL, error));
    assert_failed(SHEAF_ERROR_INPUT, "no scene");
    set(options, "farm", in_folder("absent.key").text);
    assert_null(sheaf_farm_open(options, SHEAF_PATIENCE_SHORT, NULL, error));

    sheaf_options_add_scene(options, in_folder("absent.glb").text);
    sheaf_options_add_scene(options, in_folder("absent.obj").text);
    Capture capture = capture_begin();
    SheafPlan *plan = sheaf_plan_new(options, NULL, error);
    assert_nothing_was_printed(capture);
    assert_null(plan);
    assert_failed(SHEAF_ERROR_INPUT, "none of the 2 scenes");
    sheaf_options_free(options);
}

static void planning_can_be_cancelled(void **state) {
    (void)state;
    SheafOptions *options = tiny_render();
    SheafCancel *cancel = sheaf_cancel_new();
    sheaf_cancel_request(cancel);
    assert_null(sheaf_plan_new(options, cancel, error));
    assert_failed(SHEAF_ERROR_CANCELLED, "interrupted");
    sheaf_cancel_free(cancel);
    sheaf_options_free(options);
}

/* Setting goes by name alone, so one that two groups listed could not be set in the second. */
static void each_option_is_listed_once_and_takes_its_default(void **state) {
    (void)state;
    char names[4096] = " ";
    SheafOptions *options = sheaf_options_new();
    for (SheafOptionGroup group = SHEAF_OPTIONS_SHOTS; group < SHEAF_OPTIONS_END; group++) {
        SheafOptionInfo info;
        assert_true(sheaf_option_info(group, 0, &info));
        for (size_t i = 0; sheaf_option_info(group, i, &info); i++) {
            char word[64];
            snprintf(word, sizeof word, " %s ", info.name);
            assert_null(strstr(names, word));
            snprintf(names + strlen(names), sizeof names - strlen(names), "%s", word + 1);
            if (info.default_value)
                set(options, info.name, info.default_value);
            assert_int_equal(sheaf_options_is_set(options, info.name), info.default_value != NULL);
        }
    }
    assert_false(sheaf_option_info(SHEAF_OPTIONS_END, 0, &(SheafOptionInfo){0}));
    sheaf_options_free(options);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    return remove(path);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_render_tells_its_callbacks_and_prints_nothing),
        cmocka_unit_test(a_farm_goes_on_after_a_wait_is_cancelled),
        cmocka_unit_test(failures_are_returned_and_not_printed),
        cmocka_unit_test(planning_can_be_cancelled),
        cmocka_unit_test(each_option_is_listed_once_and_takes_its_default),
    };
    if (!mkdtemp(folder) || setenv("XDG_STATE_HOME", folder, true) != 0)
        return 1;
    error = sheaf_error_new();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    sheaf_error_free(error);
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    return failures;
}
