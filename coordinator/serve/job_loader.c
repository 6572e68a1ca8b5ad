#include "coordinator/serve/job_loader.h"

#include <inttypes.h>
#include <utlist.h>

#include "coordinator/disk.h"
#include "coordinator/store/asset_store.h"

/* An ended job stays for so long after its last use, so that a client which fetches its frames one by one
 * does not have it read back each time. */
#define IDLE_SECONDS 10.0

/* Looking for such jobs takes a walk over the ended ones, and is not urgent. */
#define EVICTION_SECONDS 1.0

struct JobLoader {
    Scheduler *scheduler;
    JobTable *jobs;
    Tasks *tasks;
    Spools *spools;
    double next_eviction;
};

bool job_loader_read(Database *database, uint64_t id, StoredJob *stored, Error *error) {
    if (!rows_load_job(database, id, stored, error))
        return false;
    /* A job without milestones is made only once all its assets are there. */
    const Job *job = stored->job->description;
    farm_job_set_assets_stored(stored->job,
                               job->milestones.count ? assets_count_used(database, id) : job->assets.count);
    return true;
}

JobEntry *job_loader_enter(JobLoader *self, StoredJob *stored) {
    JobEntry *entry = job_table_add(self->jobs, stored->job, &stored->token);
    stored->job = NULL;
    for (size_t i = 0; i < stored->spools.count; i++)
        spools_restore(self->spools, entry, &stored->spools.items[i]);
    stored_job_free(stored);
    scheduler_add_job(self->scheduler, entry->job);
    return entry;
}

static void evict(JobLoader *self, JobEntry *entry) {
    scheduler_withdraw_job(self->scheduler, entry->job);
    spools_forget(self->spools, entry);
    job_table_delete(self->jobs, entry);
}

JobLoader *job_loader_new(Scheduler *scheduler, JobTable *jobs, Tasks *tasks, Spools *spools) {
    JobLoader *self = NEW(JobLoader);
    *self = (JobLoader){.scheduler = scheduler, .jobs = jobs, .tasks = tasks, .spools = spools};
    return self;
}

void job_loader_free(JobLoader *self) {
    for (JobEntry *entry; (entry = job_table_first(self->jobs));)
        evict(self, entry);
    free(self);
}

typedef struct JobTask {
    Task task;
    uint64_t id;
    Handler *handler;
    void *service;
    StoredJob stored;
    bool keep_assets;
} JobTask;

static JobTask *job_task_new(uint64_t id) {
    JobTask *task = NEW(JobTask);
    task->id = id;
    return task;
}

static void load(Task *task, const Storage *storage) {
    JobTask *loading = (JobTask *)task;
    job_loader_read(storage->database, loading->id, &loading->stored, &task->error);
}

static void loaded(Task *task) {
    JobLoader *self = task->owner;
    JobTask *loading = (JobTask *)task;
    if (!task->error.kind && !job_table_peek(self->jobs, loading->id))
        job_loader_enter(self, &loading->stored);
    stored_job_free(&loading->stored);
    if (!task->error.kind)
        job_loader_with(self, task->request, loading->id, loading->handler, loading->service);
}

static bool is_another_job(const JobEntry *entry, const Hash *token) {
    return !hash_equal(token, &(Hash){0}) && !hash_equal(token, &entry->token);
}

void job_loader_with(JobLoader *self, Request *request, uint64_t id, Handler *handler, void *service) {
    static const TaskType LOAD = {load, loaded, TRY_ONCE};
    JobEntry *entry = job_table_find(self->jobs, id);
    if (!job_table_peek(self->jobs, id)) {
        JobTask *loading = job_task_new(id);
        loading->handler = handler;
        loading->service = service;
        tasks_start(self->tasks, &loading->task, (Task){&LOAD, QUEUE_QUERY, self, .request = request});
    } else if (!entry) {
        request_fail(request, ERROR_INPUT, "there is no job %" PRIu64, id);
    } else if (is_another_job(entry, &request->token)) {
        request_fail(
            request, ERROR_INPUT,
            "the job is gone, and another has its id %" PRIu64 ": was the farm restored from a backup?", id);
    } else {
        request->job = job_entry_retain(entry);
        handler(service, request);
    }
}

static void remove_frames(Task *task, const Storage *storage) {
    char *path = frame_folder(storage->folder, ((JobTask *)task)->id);
    disk_remove_folder(path);
    free(path);
}

static void remove_rows(Task *task, const Storage *storage) {
    const JobTask *removal = (JobTask *)task;
    if (removal->keep_assets)
        assets_disown(storage->database, removal->id);
    else
        assets_release(storage->database, storage->folder, removal->id);
    rows_remove_job(storage->database, removal->id);
}

static void frames_removed(Task *task) {
    static const TaskType ROWS = {remove_rows, NULL, TRY_FOREVER};
    JobLoader *self = task->owner;
    JobTask *removal = job_task_new(task->job->id);
    removal->keep_assets = ((JobTask *)task)->keep_assets;
    tasks_start(self->tasks, &removal->task, (Task){&ROWS, QUEUE_WRITE, .owner = self, .job = task->job});
    tasks_answer_when_stored(self->tasks, task->request);
}

/* Files go first: on a full disk the commit may need their room, and if it never comes, they count as
 * damaged. */
void job_loader_remove(JobLoader *self, Request *request, bool keep_assets) {
    static const TaskType FRAMES = {remove_frames, frames_removed, TRY_ONCE};
    JobEntry *entry = request->job;
    scheduler_withdraw_job(self->scheduler, entry->job);
    spools_discard(self->spools, entry, farm_job_frames(entry->job));
    job_table_mark_removed(self->jobs, entry);
    JobTask *removal = job_task_new(entry->id);
    removal->keep_assets = keep_assets;
    tasks_start(self->tasks, &removal->task, (Task){&FRAMES, QUEUE_PIXELS, self, .request = request});
}

static void evict_idle(JobLoader *self) {
    JobEntry *ended = job_table_first_ended(self->jobs), *entry, *next;
    size_t count;
    DL_COUNT2(ended, entry, count, ended_next);
    DL_FOREACH_SAFE2(ended, entry, next, ended_next) {
        bool idle = !entry->references && self->scheduler->now - entry->last_used > IDLE_SECONDS;
        if (count-- > ENDED_JOBS_SHOWN && idle)
            evict(self, entry);
    }
}

void job_loader_tend(JobLoader *self) {
    static const TaskType SWEEP = {remove_frames, NULL, TRY_ONCE};
    for (JobEntry *entry; (entry = job_table_find_garbage(self->jobs));) {
        /* A frame may have been on its way in while the job was removed. */
        tasks_start(self->tasks, &job_task_new(entry->id)->task, (Task){&SWEEP, .queue = QUEUE_PIXELS});
        evict(self, entry);
    }
    if (self->scheduler->now >= self->next_eviction) {
        self->next_eviction = self->scheduler->now + EVICTION_SECONDS;
        evict_idle(self);
    }
}
