/* A lease to have Blender denoise and composite a frame that was made of bands. The worker downloads the
 * bands' attachments, and returns all the film's blocks, with an attachment that takes their place. */
#include "coordinator/kinds/blocks.h"
#include "coordinator/kinds/finishing.h"
#include "coordinator/serve/result_sink.h"

static bool is_needed(const FarmJob *job) {
    return job_is_for_blender(job->description);
}

static bool next_frame(const WorkPool *pool, Chunk *chunk) {
    if (!job_is_for_blender(pool->job) || !finishing_next(pool, chunk))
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
    composited.extents = (Extents){&all, 1, 1};
    return assemble_frame(folder, &composited, FRAME_KIND_DENOISED, damage, error);
}

static void take_whole(ResultSink *sink, Lease *lease) {
    finishing_store(sink, lease, write_file);
}

const LeaseRules COMPOSITE_RULES = {
    .activity = "compositing",
    .is_long = true,
    .is_needed = is_needed,
    .fit = blenders_fit,
    .bind = blenders_bind,
    .explain = blenders_explain,
    .names_blender = true,
    .result_size = blocks_result_size,
    .max_per_worker = 1, /* it is long, and a second would wait while another worker could do it */
    .next = next_frame,
    .claim = finishing_claim,
    .put_back = finishing_put_back,
    .reads_frame = true,
    .piece_unit = blocks_piece_unit,
    .may_be_packed = true,
    .take_piece = gather_piece,
    .take_whole = take_whole,
};
