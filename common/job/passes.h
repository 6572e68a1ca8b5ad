/* The ladder that cuts a frame's samples into passes: 16 (the preview), 1024, 2048, 3072 and so on, cut off
 * at the job's sample count. It is fixed, so that where a pass ends never depends on who renders it.
 * A frame of few samples is one pass: a preview would double its traffic and come hardly sooner. */
#pragma once

#include "common/job/film_layout.h"

enum { PREVIEW_SAMPLES = 16, SINGLE_PASS_MAX_SAMPLES = 64 };

/* One past the last sample of the pass that begins at `first_sample`, which is below `samples`. A refined
 * frame begins between two rungs, and climbs to the next. */
static inline uint32_t pass_end(uint32_t first_sample, uint32_t samples) {
    if (samples <= SINGLE_PASS_MAX_SAMPLES)
        return samples;
    uint32_t rung = first_sample < PREVIEW_SAMPLES ? PREVIEW_SAMPLES
                                                   : (first_sample / PASS_MAX_SAMPLES + 1) * PASS_MAX_SAMPLES;
    return rung < samples ? rung : samples;
}
