/* Room on the coordinator's disk: what a frame needs before any of it is written, and what can be given up.
 * A job that does not fit then waits by itself, and has not filled the disk for the others. */
#include <unistd.h>

#include "coordinator/serve/server.h"

static uint32_t count_passes(const FrameParts *parts) {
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

uint64_t room_for_later_files(const Coordinator *self, const JobEntry *entry, const FrameParts *parts) {
    /* The frames of a closed farm are freed as they are delivered. */
    if (self->scheduler.closed)
        return 0;
    const Job *job = entry->job->description;
    uint64_t frames = job->frame_count;
    STORED_FRAMES_FOREACH(&entry->job->pool.stored, group) {
        frames -= group->frames.total;
    }
    uint64_t files = frames * (job->settings.denoise ? 2 : 1);
    return (files ? files - 1 : 0) * room_for_file(parts);
}

typedef struct Deletion {
    Task task;
    uint64_t job;
    Run frames;
} Deletion;

static void delete_frames(Task *task, const Workplace *place) {
    const Deletion *deletion = (Deletion *)task;
    for (uint32_t frame = deletion->frames.first; frame < run_end(deletion->frames); frame++) {
        for (FrameKind kind = 0; kind < FRAME_KIND_COUNT; kind++) {
            char *path = frame_path(place->folder, (FrameName){deletion->job, frame, kind});
            unlink(path);
            free(path);
        }
    }
}

/* Their rows stay. A frame that is opened after all counts as damaged, and is rendered again. */
static void delete_later(Coordinator *self, JobEntry *entry, Run frames) {
    static const TaskType TYPE = {delete_frames, NULL, TRY_ONCE};
    if (frames.count)
        task_start(self, memory_copy(&(Deletion){.job = entry->id, frames}, sizeof(Deletion)), LANE_PIXELS,
                   &TYPE, NULL, entry);
}

/* The last of all stays while there is room, since previews show it. */
static void free_delivered(Coordinator *self, JobEntry *entry, Run frames) {
    Run last = {run_end(frames) - 1, 1};
    if (!entry->spare.count || last.first >= entry->spare.first) {
        if (last.first != entry->spare.first)
            delete_later(self, entry, entry->spare);
        entry->spare = last;
        frames.count--;
    }
    delete_later(self, entry, frames);
}

static void count_as_done(Coordinator *self, JobEntry *entry, Run frames) {
    const FarmJob *job = entry->job;
    RunSet unfinished = {0};
    run_set_add(&unfinished, frames);
    RUN_SET_FOREACH(&job->pool.done, frames, done)
        run_set_remove(&unfinished, done);
    RUN_SET_FOREACH(&unfinished, frames, run)
        records_restore_frames(self, entry, run, job->record.samples, job->description->settings.denoise);
    run_set_clear(&unfinished);
}

void serve_delivered(Coordinator *self, Request *request) {
    if (!self->scheduler.closed) {
        answer_failure(self, request, ERROR_INPUT, "a farm keeps its frames until their job is removed");
        return;
    }
    const DeliveredMessage *delivered = &request->message->delivered;
    JobEntry *entry = request->job;
    for (size_t i = 0; i < delivered->frames.count; i++) {
        const FrameRun *run = &delivered->frames.items[i];
        Run frames =
            run_overlap((Run){run->first, run->count}, (Run){0, entry->job->description->frame_count});
        if (frames.count) {
            count_as_done(self, entry, frames);
            free_delivered(self, entry, frames);
        }
    }
    answer(self, request, &(Message){.type = MESSAGE_DONE});
}

void room_reclaim(Coordinator *self) {
    for (JobEntry *entry = self->jobs; entry; entry = entry->hh.next) {
        delete_later(self, entry, entry->spare);
        entry->spare = (Run){0};
        FarmJob *job = entry->job;
        if (job->record.state != JOB_CANCELLED || !entry->spools)
            continue;
        spools_discard(self, job, (Run){0, job->description->frame_count});
        while (job->pool.open)
            work_pool_restart(&job->pool, (Run){job->pool.open->index, 1}, true);
        records_note(self, job, LOG_LEVEL_INFO, NULL, "its unfinished frames were dropped, to make room");
    }
}
