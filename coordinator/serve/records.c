#include "coordinator/serve/records.h"

#include <inttypes.h>

#include "common/base/text.h"

struct Records {
    Scheduler *scheduler;
    JobTable *jobs;
    Tasks *tasks;
};

Records *records_new(Scheduler *scheduler, JobTable *jobs, Tasks *tasks) {
    Records *self = NEW(Records);
    *self = (Records){.scheduler = scheduler, .jobs = jobs, .tasks = tasks};
    return self;
}

void records_free(Records *self) {
    free(self);
}

typedef struct Change {
    Task task;
    JobRecord record;
    Run frames;
    uint32_t samples;
    Finish finish;
    Event event;
    Name worker;
    char *text;
} Change;

static void free_text(Task *task) {
    free(((Change *)task)->text);
}

static void post(Records *self, JobEntry *entry, const TaskType *type, const Change *change) {
    if (entry->removed) {
        free(change->text);
        return;
    }
    Change *copy = memory_copy(change, sizeof *change);
    copy->record = entry->job->record;
    tasks_start(self->tasks, &copy->task, (Task){type, QUEUE_WRITE, .job = entry});
}

static void save_job(Task *task, const Storage *storage) {
    rows_save_job(storage->database, &((Change *)task)->record);
}

void records_changed(Records *self, FarmJob *job) {
    static const TaskType TYPE = {save_job, NULL, TRY_FOREVER};
    JobEntry *entry = job->context;
    if (entry->removed)
        return;
    job_table_note_change(self->jobs, entry);
    post(self, entry, &TYPE, &(Change){0});
}

static void save_failure(Task *task, const Storage *storage) {
    const Change *change = (Change *)task;
    if (change->text)
        rows_add_failure(storage->database, change->record.id, change->frames, change->text);
    else
        rows_clear_failures(storage->database, change->record.id);
}

void records_failure(Records *self, FarmJob *job, const SceneFailure *failure) {
    static const TaskType TYPE = {save_failure, free_text, TRY_FOREVER};
    post(self, job->context, &TYPE,
         failure ? &(Change){.frames = failure->frames, .text = string_copy(failure->reason)} : &(Change){0});
}

static void save_event(Task *task, const Storage *storage) {
    Change *change = (Change *)task;
    change->event.worker = change->worker.text;
    change->event.text = change->text;
    rows_add_event(storage->database, change->record.id, &change->event);
}

void records_add_event(Records *self, JobEntry *entry, Event event) {
    static const TaskType TYPE = {save_event, free_text, TRY_FOREVER};
    Change change = {.event = event, .text = text_make_printable(string_copy(event.text))};
    change.event.time = unix_time();
    change.worker = name_of(event.worker);
    post(self, entry, &TYPE, &change);
}

void records_note(Records *self, FarmJob *job, LogLevel level, const FarmWorker *worker, const char *text) {
    const char *name = worker ? worker->name.text : "";
    if (!self->scheduler->closed)
        log_write(level, "job %" PRIu64 ": %s%s%s", job->record.id, name, worker ? ": " : "", text);
    records_add_event(self, job->context, (Event){.level = level, name, text});
}

static void remove_frame(Task *task, const Storage *storage) {
    const Change *change = (Change *)task;
    rows_remove_frame(storage->database, change->record.id, change->frames.first);
    rows_save_job(storage->database, &change->record);
}

void records_lose_frame(Records *self, JobEntry *entry, uint32_t frame) {
    static const TaskType TYPE = {remove_frame, NULL, TRY_FOREVER};
    scheduler_restart_frame(self->scheduler, entry->job, frame);
    post(self, entry, &TYPE, &(Change){.frames = {frame, 1}});
}

static void save_frames(Task *task, const Storage *storage) {
    const Change *change = (Change *)task;
    for (uint32_t frame = change->frames.first; frame < run_end(change->frames); frame++)
        rows_save_frame(storage->database, change->record.id, frame, change->samples, change->finish);
}

void records_restore_frames(Records *self, JobEntry *entry, Run frames, uint32_t samples, Finish finish) {
    static const TaskType TYPE = {save_frames, NULL, TRY_FOREVER};
    post(self, entry, &TYPE, &(Change){.frames = frames, .samples = samples, .finish = finish});
    scheduler_restore_frames(self->scheduler, entry->job, frames, samples, finish);
}
