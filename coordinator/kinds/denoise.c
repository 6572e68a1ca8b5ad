/* A lease to denoise one whole frame, whose raw file the worker downloads. */
#include "coordinator/kinds/finishing.h"

static bool is_needed(const FarmJob *job) {
    return job_needs_denoiser(job->description);
}

static Reason explain(const Scheduler *scheduler, const FarmJob *job) {
    (void)scheduler, (void)job;
    return reason_format("--denoise needs a worker with Open Image Denoise 2, and there is none: get it from "
                         "conda-forge (openimagedenoise) or openimagedenoise.org, and set the worker's "
                         "SHEAF_DENOISER to its lib/libOpenImageDenoise.so.2");
}

static uint64_t result_size(const FilmLayout *layout, Chunk chunk) {
    (void)chunk;
    return (uint64_t)DENOISED_PIXEL_SIZE * layout->region.width * layout->region.height;
}

static bool next_frame(const WorkPool *pool, Chunk *chunk) {
    return job_needs_denoiser(pool->job) && finishing_next(pool, false, chunk);
}

static size_t piece_unit(const Lease *lease) {
    (void)lease;
    return DENOISED_PIXEL_SIZE;
}

static void take_whole(ResultSink *sink, Lease *lease) {
    finishing_store(sink, lease, assemble_denoised);
}

const LeaseRules DENOISE_RULES = {
    FINISHING_RULES,
    .activity = "denoising",
    .is_needed = is_needed,
    .explain = explain,
    .result_size = result_size,
    .max_per_worker = 2, /* the one that it works on and the next, so that it never waits for a round trip */
    .next = next_frame,
    .piece_unit = piece_unit,
    .take_whole = take_whole,
};
