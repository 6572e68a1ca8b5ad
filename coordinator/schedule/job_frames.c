#include "coordinator/schedule/job_frames.h"

#include <sys/param.h>

FilmLayout frame_layout(const Job *job, uint32_t frame) {
    return series_layout(job, job_series(job, frame));
}

uint32_t frame_samples(const Job *job, uint32_t frame) {
    return series_samples(job, job_series(job, frame));
}

bool frame_uses_blender(const Job *job, uint32_t frame) {
    return series_uses_blender(job, job_series(job, frame));
}

Run frames_of_first_series(const Job *job, Run frames) {
    const Series *series = frames.count ? job_series(job, frames.first) : NULL;
    return series ? run_overlap(frames, (Run){series->first_frame, series->frame_count}) : frames;
}

uint64_t frames_work(const Job *job, Run frames, uint32_t samples) {
    uint64_t work = 0;
    SERIES_PARTS_FOREACH(job, frames, part) {
        FilmLayout layout = frame_layout(job, part.first);
        work += (uint64_t)layout.columns * layout.rows * part.count *
                MIN(samples, frame_samples(job, part.first));
    }
    return work;
}
