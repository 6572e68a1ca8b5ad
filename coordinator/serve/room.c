#include "coordinator/serve/room.h"

static uint32_t count_passes(const FrameParts *parts) {
    if (parts->has_attachments)
        return 1;
    uint32_t count = 0;
    for (uint32_t sample = parts->base_samples; sample < parts->samples;
         sample = pass_end(sample, parts->samples))
        count++;
    return count;
}

uint64_t room_for_spool(const FrameParts *parts) {
    const FilmLayout *layout = &parts->layout;
    return (uint64_t)block_size(layout->channels) * layout->columns * layout->rows * count_passes(parts);
}

uint64_t room_for_file(const FrameParts *parts) {
    const FilmLayout *layout = &parts->layout;
    return sizeof(float) * layout->channels * layout->region.width * layout->region.height;
}

uint64_t room_for_later_files(const Scheduler *scheduler, const FarmJob *job, const FrameParts *parts) {
    /* The frames of a closed farm are freed as they are delivered. */
    if (scheduler->closed)
        return 0;
    uint64_t frames = job->description->frame_count;
    STORED_FRAMES_FOREACH(&job->pool.stored, group) {
        frames -= group->frames.total;
    }
    uint64_t files =
        frames * (job_needs_denoiser(job->description) || job->description->composited_series ? 2 : 1);
    return (files ? files - 1 : 0) * room_for_file(parts);
}
