#include "client/plan/shots.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "client/import/survey.h"
#include "client/plan/own_settings.h"
#include "client/plan/snapshots.h"

/* One of several cameras or variants is known by its name, unless it has none or an earlier one has the same.
 * Its index then stands in, with as many leading zeros as keep that from being another's name. */
static View camera_view(const SceneSummary *summary, uint32_t index) {
    Error ignored;
    uint32_t found;
    View view = {.kind = VIEW_CAMERA};
    snprintf(view.name, sizeof view.name, "%s", summary->cameras.items[index].name);
    for (int digits = 1;
         digits < NAME_SIZE &&
         (!view.name[0] || !summary_find_camera(summary, &view, &found, &ignored) || found != index);
         digits++)
        snprintf(view.name, sizeof view.name, "%0*u", digits, index);
    return view;
}

static Name variant_name(const SceneSummary *summary, uint32_t index) {
    Error ignored;
    uint32_t found;
    Name name = {0};
    snprintf(name.text, sizeof name.text, "%s", summary->variants.items[index]);
    for (int digits = 1; digits < NAME_SIZE &&
                         (!summary_find_variant(summary, name.text, &found, &ignored) || found != index);
         digits++)
        snprintf(name.text, sizeof name.text, "%0*u", digits, index);
    return name;
}

static bool choose_views(const ShotRequest *request, const SceneSummary *summary, Views *views,
                         Error *error) {
    const Strings *cameras = &request->options->cameras;
    for (size_t i = 0; i < cameras->count; i++) {
        uint32_t index;
        View view = {.kind = VIEW_CAMERA};
        if (strcmp(cameras->items[i], "all") == 0) {
            for (index = 0; index < summary->cameras.count; index++)
                ARRAY_PUSH(views, camera_view(summary, index));
        } else if (strcmp(cameras->items[i], "auto") == 0) {
            ARRAY_PUSH(views, (View){.kind = VIEW_AUTOMATIC});
        } else if (VALUE_NAME.parse(NULL, cameras->items[i], view.name, error) &&
                   summary_find_camera(summary, &view, &index, error)) {
            ARRAY_PUSH(views, view);
        } else {
            return false;
        }
    }
    for (size_t i = 0; i < request->poses.count; i++)
        ARRAY_PUSH(views, request->poses.items[i]);
    if (!views->count)
        ARRAY_PUSH(views, (View){.kind = summary->cameras.count ? VIEW_DEFAULT : VIEW_AUTOMATIC});
    return true;
}

bool shots_choose_variants(const Strings *wanted, const SceneSummary *summary, Names *variants,
                           Error *error) {
    for (size_t i = 0; i < wanted->count; i++) {
        uint32_t index;
        Name name;
        if (strcmp(wanted->items[i], "all") == 0) {
            for (index = 0; index < summary->variants.count; index++)
                ARRAY_PUSH(variants, variant_name(summary, index));
        } else if (name_set(&name, wanted->items[i], "--variant", error) &&
                   summary_find_variant(summary, name.text, &index, error)) {
            ARRAY_PUSH(variants, name);
        } else {
            return false;
        }
    }
    if (!variants->count)
        ARRAY_PUSH(variants, (Name){0});
    return true;
}

static bool list_own_range(const SourceDefaults *own, FrameList *frames, Error *error) {
    char *text = string_format("%d-%dx%u", own->first_frame, own->last_frame, MAX(own->frame_step, 1));
    bool valid = frame_list_parse(text, frames, error);
    free(text);
    return valid;
}

static bool choose_frames(const PlanOptions *options, const Source *source, double fps, FrameList *frames,
                          Error *error) {
    const Settings *settings = &options->settings;
    const SourceDefaults *own = source->defaults;
    bool all = options->frames && strcmp(options->frames, "all") == 0;
    if (options->frames && !all)
        return frame_list_parse(options->frames, frames, error);
    int32_t first = 0, last = 0;
    if (settings->turntable) {
        last = (int32_t)settings->turntable - 1;
    } else if (own && (source->blend || (fps == own->fps && !settings->animation[0]))) {
        if (all)
            return list_own_range(own, frames, error);
        first = last = own->frame;
    } else if (source->bundle->snapshots.count > 1) {
        if (all)
            return snapshots_list_frames(source->bundle, frames, error);
        first = last = source->bundle->snapshots.items[0].frame;
    } else if (all && !summary_frame_range(source->bundle->summary, settings->animation, fps, &first, &last,
                                           error)) {
        return false;
    }
    return frame_list_of_range(first, last, frames, error);
}

static void choose_size(const ShotRequest *request, const Source *source, const View *view, Series *series) {
    const SceneSummary *summary = source->bundle->summary;
    Error ignored;
    uint32_t camera;
    series->width = request->options->settings.width;
    series->height = request->options->settings.height;
    if (sheaf_options_is_set(request->given, "size"))
        return;
    const SourceDefaults *own = source->defaults;
    if (own) {
        series->width = own->width;
        series->height = own->height;
    } else if (summary_find_camera(summary, view, &camera, &ignored) && camera != SUMMARY_NONE &&
               summary->cameras.items[camera].aspect > 0) {
        double height = round(series->width / summary->cameras.items[camera].aspect);
        series->height = (uint32_t)fmax(1, fmin(height, FRAME_MAX_SIDE));
    }
}

/* These give the place of the first, and reuse the last scene's where they are the same. */
static uint32_t add_views(Job *job, const Views *views) {
    size_t first = job->views.count - views->count;
    bool same = job->views.count >= views->count;
    for (size_t i = 0; i < views->count && same; i++)
        same = job->views.items[first + i].kind == views->items[i].kind &&
               strcmp(job->views.items[first + i].name, views->items[i].name) == 0;
    for (size_t i = 0; i < views->count && !same; i++)
        ARRAY_PUSH(&job->views, views->items[i]);
    return job->views.count - views->count;
}

static uint32_t add_variants(Job *job, const Names *variants) {
    bool same = job->variants.count >= variants->count &&
                memcmp(job->variants.items + job->variants.count - variants->count, variants->items,
                       variants->count * sizeof(Name)) == 0;
    for (size_t i = 0; i < variants->count && !same; i++)
        ARRAY_PUSH(&job->variants, variants->items[i]);
    return job->variants.count - variants->count;
}

/* A series for each run of views that have one size. */
static void add_series(Job *job, const ShotRequest *request, const Source *source, Series series,
                       const Views *views) {
    uint32_t first_view = add_views(job, views);
    for (uint32_t i = 0; i < views->count; i++) {
        choose_size(request, source, &views->items[i], &series);
        Series *last = i ? &job->series.items[job->series.count - 1] : NULL;
        if (last && last->width == series.width && last->height == series.height) {
            last->view_count++;
            continue;
        }
        series.first_view = first_view + i;
        series.view_count = 1;
        series.frames = frame_list_copy(&series.frames);
        ARRAY_PUSH(&job->series, series);
    }
}

/* `more` is a product of counts, which could overflow an integer. */
static bool count_frames(uint64_t *total, double more, Error *error) {
    *total += (uint64_t)fmin(more, JOB_MAX_FRAMES + 1);
    return *total <= JOB_MAX_FRAMES ||
           error_set(error, ERROR_INPUT, "a job has at most %d frames", JOB_MAX_FRAMES);
}

/* "all" may stand for none. */
static size_t count_named(const Strings *names) {
    size_t count = 0;
    for (size_t i = 0; i < names->count; i++)
        count += strcmp(names->items[i], "all") != 0;
    return count;
}

bool shots_check_count(const ShotRequest *request, size_t scene_count, Error *error) {
    const PlanOptions *options = request->options;
    FrameList listed = {0};
    if (options->frames && strcmp(options->frames, "all") != 0 &&
        !frame_list_parse(options->frames, &listed, error))
        return false;
    double frames = listed.count ? listed.count : MAX(options->settings.turntable, 1);
    frame_list_free(&listed);
    size_t views = MAX(count_named(&options->cameras) + request->poses.count, 1);
    size_t variants = MAX(count_named(&options->variants), 1);
    return count_frames(&(uint64_t){0}, frames * (double)views * (double)variants * (double)scene_count,
                        error);
}

bool shots_add(Job *job, const ShotRequest *request, const Source *source, Series common, double light_scale,
               uint64_t *frame_count, Error *error) {
    const PlanOptions *options = request->options;
    const SceneSummary *summary = source->bundle->summary;
    const SourceDefaults *own = source->defaults;
    own_settings_fill_series(request->given, source, &common);

    Views views = {0};
    Names variants = {0};
    uint32_t animation;
    bool valid =
        (!own || view_transforms_add(&job->view_transforms, own->grade, own->view_table,
                                     &common.view_transform, error)) &&
        summary_find_animation(summary, options->settings.animation, &animation, error) &&
        choose_views(request, summary, &views, error) &&
        shots_choose_variants(&options->variants, summary, &variants, error) &&
        choose_frames(options, source, common.fps, &common.frames, error) &&
        snapshots_check_frames(source->bundle, &common.frames, error) &&
        survey_overview(source, &job->settings, common.fps, views.items, views.count, &common.overview,
                        error) &&
        count_frames(frame_count, (double)views.count * (double)variants.count * common.frames.count, error);
    if (valid) {
        snapshots_add(job, source, &common);
        common.first_variant = add_variants(job, &variants);
        common.variant_count = variants.count;
        Sampling sampling = own_settings_sampling(request->given, own);
        common.own_settings = job_add_own_settings(job, &sampling, light_scale);
        own_settings_merge(request->given, own, !job->series.count, job);
        add_series(job, request, source, common, &views);
    }
    frame_list_free(&common.frames);
    free(views.items);
    free(variants.items);
    return valid;
}
