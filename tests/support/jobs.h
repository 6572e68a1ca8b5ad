/* Jobs that need no scene file. */
#pragma once

#include "common/job/job.h"
#include "common/job/passes.h"

/* A sealed job of one scene from its default view. `frames` is a frame list. */
static inline Job *job_of_scene(const Hash *scene, const Settings *settings, const char *frames,
                                Error *error) {
    Series series = {
        *scene,          {"scene"},         settings->width, settings->height, .fps = settings->fps,
        .view_count = 1, .variant_count = 1};
    if (!frame_list_parse(frames, &series.frames, error))
        return NULL;
    Job *job = job_new();
    job->name = series.name;
    job->settings = *settings;
    ARRAY_PUSH(&job->series, series);
    ARRAY_PUSH(&job->views, (View){0});
    ARRAY_PUSH(&job->variants, (Name){0});
    ARRAY_PUSH(&job->assets, *scene);
    if (job_seal(job, error))
        return job;
    job_free(job);
    return NULL;
}

/* How many passes lead from `first_sample` to `samples`. */
static inline uint32_t pass_count(uint32_t first_sample, uint32_t samples) {
    uint32_t count = 0;
    for (; first_sample < samples; first_sample = pass_end(first_sample, samples))
        count++;
    return count;
}
