#include "coordinator/schedule/stored_frames.h"

#include <sys/param.h>

void stored_frames_set(StoredFrames *stored, Run frames, uint32_t samples, Finish finish) {
    stored_frames_remove(stored, frames);
    size_t at = 0;
    while (at < stored->count && (stored->items[at].samples != samples || stored->items[at].finish != finish))
        at++;
    if (at == stored->count)
        ARRAY_PUSH(stored, (FrameGroup){samples, .finish = finish});
    run_set_add(&stored->items[at].frames, frames);
}

void stored_frames_remove(StoredFrames *stored, Run frames) {
    STORED_FRAMES_FOREACH(stored, group) {
        run_set_remove(&group->frames, frames);
    }
}

void stored_frames_clear(StoredFrames *stored) {
    STORED_FRAMES_FOREACH(stored, group) {
        run_set_clear(&group->frames);
    }
    free(stored->items);
    *stored = (StoredFrames){0};
}

const FrameGroup *stored_frames_find(const StoredFrames *stored, uint32_t frame) {
    STORED_FRAMES_FOREACH(stored, group) {
        if (run_set_has(&group->frames, frame))
            return group;
    }
    return NULL;
}

uint32_t stored_frames_samples(const StoredFrames *stored, uint32_t frame) {
    const FrameGroup *group = stored_frames_find(stored, frame);
    return group ? group->samples : 0;
}

uint32_t stored_frames_min_samples(const StoredFrames *stored, uint32_t frame_count) {
    uint32_t min = UINT32_MAX, found = 0;
    STORED_FRAMES_FOREACH(stored, group) {
        found += group->frames.total;
        if (group->frames.total)
            min = MIN(min, group->samples);
    }
    return found == frame_count ? min : 0;
}
