/* A lease to have Blender denoise and composite a frame that was made of bands, or by Sheaf's engine. The
 * worker downloads the bands' attachments, or else the raw file. It returns all the film's blocks, but for
 * their render passes, with an attachment that takes the place of any earlier ones. */
#include "coordinator/kinds/finishing.h"
#include "coordinator/kinds/in_blender.h"

static bool is_needed(const FarmJob *job) {
    return job_uses_blender(job->description);
}

static uint64_t result_size(const FilmLayout *layout, Chunk chunk) {
    FilmLayout composited = film_without_render_passes(*layout);
    return blocks_result_size(&composited, chunk);
}

static bool next_frame(const WorkPool *pool, Chunk *chunk) {
    if (!job_uses_blender(pool->job) || !finishing_next(pool, true, chunk))
        return false;
    FilmLayout layout = frame_layout(pool->job, chunk->frame);
    chunk->range = (ChunkRange){0, layout.columns * layout.rows, 0, frame_samples(pool->job, chunk->frame)};
    return true;
}

static bool write_file(const char *folder, const FrameParts *parts, const float *blocks, Damage *damage,
                       Error *error) {
    Extent all = {{0, parts->layout.columns * parts->layout.rows, 0, parts->samples},
                  .pixels = (float *)blocks};
    FrameParts composited = *parts;
    composited.layout = film_without_render_passes(parts->layout);
    composited.base_samples = 0;
    composited.extents = (Extents){&all, 1, 1};
    return assemble_frame(folder, &composited, FRAME_KIND_DENOISED, damage, error);
}

static void take_whole(ResultSink *sink, Lease *lease) {
    finishing_store(sink, lease, write_file);
}

const LeaseRules COMPOSITE_RULES = {
    FINISHING_RULES,
    IN_BLENDER_RULES,
    .activity = "compositing",
    .is_needed = is_needed,
    .result_size = result_size,
    .max_per_worker = 1, /* it is long, and a second would wait while another worker could do it */
    .next = next_frame,
    .take_whole = take_whole,
};
