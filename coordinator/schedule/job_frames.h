/* What a job's description says of its frames, by their indices. */
#pragma once

#include "common/job/job.h"
#include "coordinator/schedule/run_set.h"

FilmLayout frame_layout(const Job *job, uint32_t frame);
uint32_t frame_samples(const Job *job, uint32_t frame);
bool frame_uses_blender(const Job *job, uint32_t frame);

/* The first of `frames` that belong to one series. */
Run frames_of_first_series(const Job *job, Run frames);

/* Each part of `frames` that belongs to one series. */
#define SERIES_PARTS_FOREACH(job, frames, part)                        \
    for (Run part = frames_of_first_series(job, frames); (part).count; \
         (part) = frames_of_first_series(job, (Run){run_end(part), run_end(frames) - run_end(part)}))

/* The samples of one block that these frames come to, counting at most `samples` in each. */
uint64_t frames_work(const Job *job, Run frames, uint32_t samples);
