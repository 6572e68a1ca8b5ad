#include "coordinator/serve/reclaimer.h"

#include <unistd.h>

#include "coordinator/store/attachment_rows.h"

/* A job's delivered frame whose file is still there, or none. */
typedef struct Spare {
    uint64_t job;
    Run frame;
} Spare;

struct Reclaimer {
    const Scheduler *scheduler;
    JobTable *jobs;
    Tasks *tasks;
    Records *records;
    Spools *spools;
    ARRAY(Spare) spares; /* one for each job of a closed farm, so few */
};

typedef struct Deletion {
    Task task;
    uint64_t job;
    Run frames;
    Attachments attachments;
} Deletion;

static void delete_frames(Task *task, const Storage *storage) {
    const Deletion *deletion = (Deletion *)task;
    for (uint32_t frame = deletion->frames.first; frame < run_end(deletion->frames); frame++) {
        for (FrameKind kind = 0; kind < FRAME_KIND_COUNT; kind++) {
            char *path = frame_path(storage->folder, (FrameName){deletion->job, frame, kind});
            unlink(path);
            free(path);
        }
    }
    for (size_t i = 0; i < deletion->attachments.count; i++) {
        char *path = attachment_path(storage->folder, &deletion->attachments.items[i]);
        unlink(path);
        free(path);
    }
    free(deletion->attachments.items);
}

static void find_attachments(Task *task, const Storage *storage) {
    Deletion *deletion = (Deletion *)task;
    rows_find_attachments(storage->database, deletion->job, deletion->frames, &deletion->attachments);
}

static const TaskType DELETE = {delete_frames, NULL, TRY_ONCE};

static void attachments_found(Task *task) {
    tasks_continue(task->owner, task, QUEUE_PIXELS, &DELETE);
}

/* Their rows stay. A frame that is opened after all counts as damaged, and is rendered again. */
static void delete_later(Reclaimer *self, uint64_t job, Run frames) {
    static const TaskType FIND = {find_attachments, attachments_found, TRY_ONCE};
    const JobEntry *entry = job_table_peek(self->jobs, job);
    /* Without attachments it need not wait for the store, whose commit may be waiting for this very room. */
    bool may_have_attachments = !entry || job_uses_blender(entry->job->description);
    if (frames.count)
        tasks_start(self->tasks, memory_copy(&(Deletion){.job = job, frames}, sizeof(Deletion)),
                    may_have_attachments ? (Task){&FIND, QUEUE_QUERY, .owner = self->tasks}
                                         : (Task){&DELETE, .queue = QUEUE_PIXELS});
}

static Run *spare_of(Reclaimer *self, uint64_t job) {
    for (size_t i = 0; i < self->spares.count; i++)
        if (self->spares.items[i].job == job)
            return &self->spares.items[i].frame;
    ARRAY_PUSH(&self->spares, (Spare){.job = job});
    return &self->spares.items[self->spares.count - 1].frame;
}

/* The last of all stays while there is room, since previews show it. */
static void free_delivered(Reclaimer *self, uint64_t job, Run frames) {
    Run last = {run_end(frames) - 1, 1}, *spare = spare_of(self, job);
    if (!spare->count || last.first >= spare->first) {
        if (last.first != spare->first)
            delete_later(self, job, *spare);
        *spare = last;
        frames.count--;
    }
    delete_later(self, job, frames);
}

static void count_as_done(Reclaimer *self, JobEntry *entry, Run frames) {
    const FarmJob *job = entry->job;
    RunSet unfinished = {0};
    run_set_add(&unfinished, frames);
    RUN_SET_FOREACH(&job->pool.done, frames, done)
        run_set_remove(&unfinished, done);
    Finish finish = job_needs_denoiser(job->description) ? FINISH_ON_HOST : FINISH_AS_RAW;
    RUN_SET_FOREACH(&unfinished, frames, run) {
        SERIES_PARTS_FOREACH(job->description, run, part) {
            records_restore_frames(self->records, entry, part, frame_samples(job->description, part.first),
                                   finish);
        }
    }
    run_set_clear(&unfinished);
}

static void serve_delivered(void *service, Request *request) {
    Reclaimer *self = service;
    if (!self->scheduler->closed) {
        request_fail(request, ERROR_INPUT, "a farm keeps its frames until their job is removed");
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
            free_delivered(self, entry->id, frames);
        }
    }
    request_answer(request, &(Message){.type = MESSAGE_DONE});
}

void reclaimer_make_room(Reclaimer *self) {
    for (size_t i = 0; i < self->spares.count; i++)
        delete_later(self, self->spares.items[i].job, self->spares.items[i].frame);
    self->spares.count = 0;
    for (JobEntry *entry = job_table_first(self->jobs); entry; entry = entry->hh.next) {
        FarmJob *job = entry->job;
        if (job->record.state != JOB_CANCELLED || !spools_exist_for(self->spools, entry))
            continue;
        spools_discard(self->spools, entry, farm_job_frames(job));
        while (job->pool.open)
            work_pool_restart(&job->pool, (Run){job->pool.open->index, 1}, true);
        records_note(self->records, job, LOG_LEVEL_INFO, NULL,
                     "its unfinished frames were dropped, to make room");
    }
}

Reclaimer *reclaimer_new(Router *router, const Scheduler *scheduler, JobTable *jobs, Tasks *tasks,
                         Records *records, Spools *spools) {
    static const Route ROUTES[] = {
        {MESSAGE_DELIVERED, serve_delivered, JOB_IN(delivered)},
    };
    Reclaimer *self = NEW(Reclaimer);
    *self = (Reclaimer){
        .scheduler = scheduler, .jobs = jobs, .tasks = tasks, .records = records, .spools = spools};
    router_add(router, ROUTES, COUNT_OF(ROUTES), self);
    return self;
}

void reclaimer_free(Reclaimer *self) {
    free(self->spares.items);
    free(self);
}
