/* Keeps a job's rows in step with what the scheduler does to it. Nobody waits for these writes. */
#include <time.h>

#include "common/base/text.h"
#include "coordinator/serve/server.h"

typedef struct Change {
    Task task;
    JobRecord record;
    Run frames;
    uint32_t samples;
    bool denoised;
    Event event;
    Name worker;
    char *text;
} Change;

double unix_time(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (double)now.tv_sec + floor((double)now.tv_nsec / 1e6) / 1000;
}

static void free_text(Coordinator *self, Task *task) {
    (void)self;
    free(((Change *)task)->text);
}

static void post(Coordinator *self, JobEntry *entry, const TaskType *type, const Change *change) {
    if (entry->removed) {
        free(change->text);
        return;
    }
    Change *copy = memory_copy(change, sizeof *change);
    copy->record = entry->job->record;
    task_start(self, &copy->task, LANE_WRITE, type, NULL, entry);
}

static void save_job(Task *task, const Workplace *place) {
    rows_save_job(place->database, &((Change *)task)->record);
}

static void note_ending(Coordinator *self, JobEntry *entry) {
    JobRecord *record = &entry->job->record;
    bool has_ended = job_state_is_final(record->state);
    if (has_ended == (record->end_order != 0))
        return;
    record->end_order = has_ended ? ++self->last_end_order : 0;
    record->ended = has_ended ? unix_time() : 0;
    if (has_ended) {
        DL_APPEND2(self->ended, entry, ended_prev, ended_next);
    } else {
        DL_DELETE2(self->ended, entry, ended_prev, ended_next);
        entry->ended_prev = NULL;
    }
}

void records_changed(void *coordinator, FarmJob *job) {
    static const TaskType TYPE = {save_job, NULL, TRY_FOREVER};
    Coordinator *self = coordinator;
    JobEntry *entry = job->context;
    if (entry->removed)
        return;
    note_ending(self, entry);
    entry->revision = ++self->last_revision;
    entry->last_used = self->scheduler.now;
    post(self, entry, &TYPE, &(Change){0});
}

static void save_failure(Task *task, const Workplace *place) {
    const Change *change = (Change *)task;
    if (change->text)
        rows_add_failure(place->database, change->record.id, change->frames, change->text);
    else
        rows_clear_failures(place->database, change->record.id);
}

void records_failure(void *coordinator, FarmJob *job, const SceneFailure *failure) {
    static const TaskType TYPE = {save_failure, free_text, TRY_FOREVER};
    post(coordinator, job->context, &TYPE,
         failure ? &(Change){.frames = failure->frames, .text = string_copy(failure->reason)} : &(Change){0});
}

static void save_event(Task *task, const Workplace *place) {
    Change *change = (Change *)task;
    change->event.worker = change->worker.text;
    change->event.text = change->text;
    rows_add_event(place->database, change->record.id, &change->event);
}

void records_add_event(Coordinator *self, JobEntry *entry, Event event) {
    static const TaskType TYPE = {save_event, free_text, TRY_FOREVER};
    Change change = {.event = event, .text = text_make_printable(string_copy(event.text))};
    change.event.time = unix_time();
    change.worker = name_of(event.worker);
    post(self, entry, &TYPE, &change);
}

void records_note(void *coordinator, FarmJob *job, LogLevel level, const FarmWorker *worker,
                  const char *text) {
    Coordinator *self = coordinator;
    const char *name = worker ? worker->name.text : "";
    if (!self->scheduler.closed)
        log_write(level, "job %" PRIu64 ": %s%s%s", job->record.id, name, worker ? ": " : "", text);
    records_add_event(self, job->context, (Event){.level = level, name, text});
}

static void remove_frame(Task *task, const Workplace *place) {
    const Change *change = (Change *)task;
    rows_remove_frame(place->database, change->record.id, change->frames.first);
    rows_save_job(place->database, &change->record);
}

void records_lose_frame(Coordinator *self, JobEntry *entry, uint32_t frame) {
    static const TaskType TYPE = {remove_frame, NULL, TRY_FOREVER};
    scheduler_restart_frame(&self->scheduler, entry->job, frame);
    post(self, entry, &TYPE, &(Change){.frames = {frame, 1}});
}

static void save_frames(Task *task, const Workplace *place) {
    const Change *change = (Change *)task;
    for (uint32_t frame = change->frames.first; frame < run_end(change->frames); frame++)
        rows_save_frame(place->database, change->record.id, frame, change->samples, change->denoised);
}

void records_restore_frames(Coordinator *self, JobEntry *entry, Run frames, uint32_t samples, bool denoised) {
    static const TaskType TYPE = {save_frames, NULL, TRY_FOREVER};
    post(self, entry, &TYPE, &(Change){.frames = frames, .samples = samples, .denoised = denoised});
    scheduler_restore_frames(&self->scheduler, entry->job, frames, samples, denoised);
}
