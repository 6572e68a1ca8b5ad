/* Which jobs are in memory, and the requests that find, change and remove them. */
#include "coordinator/disk.h"
#include "coordinator/serve/server.h"
#include "coordinator/store/asset_store.h"

#define IDLE_SECONDS 10.0

static JobEntry *find_entry(const Coordinator *self, uint64_t id) {
    JobEntry *entry;
    HASH_FIND(hh, self->jobs, &id, sizeof id, entry);
    return entry;
}

JobEntry *jobs_find(Coordinator *self, uint64_t id) {
    JobEntry *entry = find_entry(self, id);
    if (!entry || entry->removed)
        return NULL;
    entry->last_used = self->scheduler.now;
    return entry;
}

static void list_as_ended(Coordinator *self, JobEntry *entry) {
    JobEntry *later = self->ended;
    while (later && later->job->record.end_order < entry->job->record.end_order)
        later = later->ended_next;
    DL_PREPEND_ELEM2(self->ended, later, entry, ended_prev, ended_next);
}

JobEntry *jobs_enter(Coordinator *self, StoredJob *stored) {
    JobEntry *entry = NEW(JobEntry);
    FarmJob *job = stored->job;
    *entry = (JobEntry){job->record.id,
                        job,
                        stored->token,
                        ++self->last_revision,
                        .last_used = self->scheduler.now,
                        .asset_found_sound = -INFINITY};
    stored->job = NULL;
    job->context = entry;
    HASH_ADD(hh, self->jobs, id, sizeof entry->id, entry);
    self->last_end_order = MAX(self->last_end_order, job->record.end_order);
    if (job->record.end_order)
        list_as_ended(self, entry);
    for (size_t i = 0; i < stored->spools.count; i++)
        spools_restore(self, entry, &stored->spools.items[i]);
    stored_job_free(stored);
    scheduler_add_job(&self->scheduler, job);
    return entry;
}

static void entry_free(Coordinator *self, JobEntry *entry) {
    HASH_DEL(self->jobs, entry);
    if (entry->ended_prev)
        DL_DELETE2(self->ended, entry, ended_prev, ended_next);
    scheduler_withdraw_job(&self->scheduler, entry->job);
    spools_forget(self, entry);
    previews_put_away(entry);
    farm_job_free(entry->job);
    free(entry->leased.bytes);
    free(entry->next.bytes);
    free(entry);
}

void jobs_free_all(Coordinator *self) {
    JobEntry *entry, *next;
    HASH_ITER(hh, self->jobs, entry, next)
        entry_free(self, entry);
}

void jobs_evict_idle(Coordinator *self) {
    JobEntry *entry, *next;
    for (entry = self->jobs; entry; entry = entry->hh.next)
        if (entry->easel && self->scheduler.now - entry->last_previewed > IDLE_SECONDS)
            previews_put_away(entry);
    size_t count;
    DL_COUNT2(self->ended, entry, count, ended_next);
    DL_FOREACH_SAFE2(self->ended, entry, next, ended_next) {
        bool idle = !entry->references && self->scheduler.now - entry->last_used > IDLE_SECONDS;
        if (count-- > ENDED_JOBS_SHOWN && idle)
            entry_free(self, entry);
    }
}

typedef struct JobTask {
    Task task;
    uint64_t id;
    Handler *handler;
    StoredJob stored;
} JobTask;

static JobTask *job_task_new(uint64_t id) {
    JobTask *task = NEW(JobTask);
    task->id = id;
    return task;
}

static void remove_frames(Task *task, const Workplace *place) {
    char *path = frame_folder(place->folder, ((JobTask *)task)->id);
    disk_remove_folder(path);
    free(path);
}

JobEntry *job_retain(JobEntry *entry) {
    entry->references++;
    return entry;
}

void job_release(Coordinator *self, JobEntry *entry) {
    static const TaskType SWEEP = {remove_frames, NULL, TRY_ONCE};
    if (--entry->references || !entry->removed)
        return;
    /* A frame may have been on its way in while the job was removed. */
    task_start(self, &job_task_new(entry->id)->task, LANE_PIXELS, &SWEEP, NULL, NULL);
    entry_free(self, entry);
}

static void load(Task *task, const Workplace *place) {
    JobTask *loading = (JobTask *)task;
    rows_load_job(place->database, loading->id, &loading->stored, &task->error);
}

static void loaded(Coordinator *self, Task *task) {
    JobTask *loading = (JobTask *)task;
    if (!task->error.kind && !find_entry(self, loading->id))
        jobs_enter(self, &loading->stored);
    stored_job_free(&loading->stored);
    if (!task->error.kind)
        jobs_with(self, task->request, loading->id, loading->handler);
}

static bool is_another_job(const JobEntry *entry, const Hash *token) {
    return !hash_equal(token, &(Hash){0}) && !hash_equal(token, &entry->token);
}

void jobs_with(Coordinator *self, Request *request, uint64_t id, Handler *handler) {
    static const TaskType LOAD = {load, loaded, TRY_ONCE};
    if (!find_entry(self, id)) {
        JobTask *loading = job_task_new(id);
        loading->handler = handler;
        task_start(self, &loading->task, LANE_QUERY, &LOAD, request, NULL);
    } else if (!jobs_find(self, id)) {
        answer_failure(self, request, ERROR_INPUT, "there is no job %" PRIu64, id);
    } else if (is_another_job(find_entry(self, id), &request->token)) {
        answer_failure(
            self, request, ERROR_INPUT,
            "the job is gone, and another has its id %" PRIu64 ": was the farm restored from a backup?", id);
    } else {
        request->job = job_retain(find_entry(self, id));
        handler(self, request);
    }
}

static void remove_rows(Task *task, const Workplace *place) {
    assets_release(place->database, place->folder, ((JobTask *)task)->id);
    rows_remove_job(place->database, ((JobTask *)task)->id);
}

static void frames_removed(Coordinator *self, Task *task) {
    static const TaskType ROWS = {remove_rows, NULL, TRY_FOREVER};
    task_start(self, &job_task_new(task->job->id)->task, LANE_WRITE, &ROWS, NULL, task->job);
    answer_when_stored(self, task->request);
}

/* Files go first: on a full disk the commit may need their room, and if it never comes, they count as
 * damaged. */
static void remove_job(Coordinator *self, Request *request) {
    static const TaskType FRAMES = {remove_frames, frames_removed, TRY_ONCE};
    JobEntry *entry = request->job;
    scheduler_withdraw_job(&self->scheduler, entry->job);
    spools_discard(self, entry->job, (Run){0, entry->job->description->frame_count});
    entry->removed = true;
    if (entry->ended_prev)
        DL_DELETE2(self->ended, entry, ended_prev, ended_next);
    entry->ended_prev = NULL;
    task_start(self, &job_task_new(entry->id)->task, LANE_PIXELS, &FRAMES, request, NULL);
}

void serve_control(Coordinator *self, Request *request) {
    const ControlMessage *control = &request->message->control;
    Error error;
    if (control->action == ACTION_REMOVE)
        remove_job(self, request);
    else if (scheduler_control(&self->scheduler, request->job->job, control->action, control->value, &error))
        answer_when_stored(self, request);
    else
        answer_failure(self, request, error.kind, "job %" PRIu64 ": %s", control->job, error.message);
}

void serve_find_job(Coordinator *self, Request *request) {
    answer(self, request, &(Message){MESSAGE_FOUND, .found = {request->job->id, request->job->token}});
}

static void find_last(Task *task, const Workplace *place) {
    const char *submitter = task->request->message->find_last.submitter;
    ((JobTask *)task)->id = rows_find_last(place->database, submitter);
    if (!((JobTask *)task)->id)
        error_set(&task->error, ERROR_INPUT, "%s has no job on this farm", submitter);
}

static void tell_last(Coordinator *self, Task *task) {
    if (!task->error.kind)
        jobs_with(self, task->request, ((JobTask *)task)->id, serve_find_job);
}

void serve_find_last(Coordinator *self, Request *request) {
    static const TaskType TYPE = {find_last, tell_last, TRY_ONCE};
    task_start(self, &job_task_new(0)->task, LANE_QUERY, &TYPE, request, NULL);
}

typedef struct Describing {
    Task task;
    Job job; /* shares the entry's lists, which never change */
    uint8_t *bytes;
    size_t size;
    Hash asset;
} Describing;

static void describe(Task *task, const Workplace *place) {
    Describing *describing = (Describing *)task;
    describing->bytes = job_encode(&describing->job, &describing->size);
    if (describing->size > INLINE_DESCRIPTION_MAX_SIZE) {
        asset_write(place->folder, (Bytes){describing->bytes, describing->size}, &describing->asset,
                    &task->error);
        describing->size = 0;
    }
}

static void tell_description(Coordinator *self, Task *task) {
    Describing *describing = (Describing *)task;
    DescriptionMessage body = {{describing->bytes, describing->size}, task->job->token, describing->asset};
    if (!task->error.kind)
        answer(self, task->request, &(Message){MESSAGE_DESCRIPTION, .description = body});
    free(describing->bytes);
}

void serve_describe(Coordinator *self, Request *request) {
    static const TaskType TYPE = {describe, tell_description, TRY_ONCE};
    Describing *describing = NEW(Describing);
    describing->job = *request->job->job->description;
    task_start(self, &describing->task, LANE_TEXT, &TYPE, request, NULL);
}
