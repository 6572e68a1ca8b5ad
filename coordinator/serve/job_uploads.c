#include "coordinator/serve/job_uploads.h"

#include <utlist.h>

#include "coordinator/store/asset_store.h"

/* A job has one check out at a time, so a flood of small assets shares a few commits. */
typedef struct Watch {
    uint64_t job;
    bool checking;
    bool stale; /* the job's next asset may have come since its last check began */
    struct Watch *next;
} Watch;

struct JobUploads {
    Scheduler *scheduler;
    JobTable *jobs;
    Tasks *tasks;
    uint64_t asset_limit;
    Watch *watches;
};

typedef struct UploadCheck {
    Task task;
    Watch *watch; /* NULL where a client has asked */
    uint64_t job, asset_limit;
    Hash token;
    const Hash *assets; /* those that the job lacked when the check began */
    size_t first, count;
    bool are_last;  /* the job has none to come after them */
    size_t arrived; /* how many of them lie there before the first that does not */
    WantedAssets wanted;
} UploadCheck;

static bool lacks_assets(const JobEntry *entry) {
    return entry && !entry->removed && entry->job->assets_stored < entry->job->description->assets.count;
}

static void use_arrived_assets(Task *task, const Storage *storage) {
    UploadCheck *check = (UploadCheck *)task;
    /* The job may have been removed while a failed check waited to be tried again. */
    bool exists = rows_find_token(storage->database, &check->token) == check->job;
    check->arrived = exists ? assets_count_present(storage->folder, check->assets, check->count) : 0;
    if (!check->arrived || !assets_sync(storage->folder, &task->error))
        return;
    assets_use_run(storage->database, storage->folder, check->job, check->assets, check->arrived);
    /* Trimming reads every asset's row, so it waits for the last. */
    if (check->are_last && check->arrived == check->count)
        assets_trim(storage->database, storage->folder, check->asset_limit);
}

static void start_check(JobUploads *self, const TaskType *type, JobEntry *entry, Watch *watch,
                        Request *request) {
    const Hashes *assets = &entry->job->description->assets;
    size_t first = entry->job->assets_stored;
    UploadCheck *check = NEW(UploadCheck);
    *check = (UploadCheck){.watch = watch,
                           .job = entry->id,
                           .token = entry->token,
                           .asset_limit = self->asset_limit,
                           .assets = assets->items + first,
                           .first = first,
                           .count = assets->count - first,
                           .are_last = !entry->job->description->snapshots_to_come};
    tasks_start(self->tasks, &check->task,
                (Task){type, QUEUE_WRITE, .owner = self, .request = request, .job = entry,
                       .abandoned = &entry->removed});
}

static void tell_scheduler(const UploadCheck *check) {
    const JobUploads *self = check->task.owner;
    if (!check->task.error.kind)
        scheduler_assets_stored(self->scheduler, check->task.job->job, check->first + check->arrived);
}

static void check_if_stale(JobUploads *self, Watch *watch, JobEntry *entry);

/* After a failure, the next asset to arrive brings another check. */
static void watch_checked(Task *task) {
    UploadCheck *check = (UploadCheck *)task;
    tell_scheduler(check);
    check->watch->checking = false;
    if (task->error.kind)
        check->watch->stale = true;
    else
        check_if_stale(task->owner, check->watch, task->job);
}

static void check_if_stale(JobUploads *self, Watch *watch, JobEntry *entry) {
    static const TaskType TYPE = {use_arrived_assets, watch_checked, TRY_BRIEFLY};
    if (!watch->stale || watch->checking || !lacks_assets(entry))
        return;
    watch->stale = false;
    watch->checking = true;
    start_check(self, &TYPE, entry, watch, NULL);
}

void job_uploads_watch(JobUploads *self, JobEntry *entry) {
    Watch *watch;
    LL_SEARCH_SCALAR(self->watches, watch, job, entry->id);
    if (!lacks_assets(entry))
        return;
    if (!watch) {
        watch = NEW(Watch);
        watch->job = entry->id;
        LL_PREPEND(self->watches, watch);
    }
    watch->stale = true;
    check_if_stale(self, watch, entry);
}

void job_uploads_asset_arrived(JobUploads *self, const Hash *asset) {
    for (Watch **link = &self->watches, *watch; (watch = *link);) {
        JobEntry *entry = job_table_peek(self->jobs, watch->job);
        if (!watch->checking && !lacks_assets(entry)) {
            *link = watch->next;
            free(watch);
            continue;
        }
        watch->stale |= watch->checking ||
                        hash_equal(asset, &entry->job->description->assets.items[entry->job->assets_stored]);
        check_if_stale(self, watch, entry);
        link = &watch->next;
    }
}

/* The list comes first, so that where it is empty the job takes up every asset in this commit. */
static void find_wanted(Task *task, const Storage *storage) {
    UploadCheck *check = (UploadCheck *)task;
    free(check->wanted.items);
    check->wanted = assets_wanted(storage->folder, check->assets, check->count);
    use_arrived_assets(task, storage);
}

static void tell_wanted(Task *task) {
    UploadCheck *check = (UploadCheck *)task;
    SubmittedMessage body = {check->job, .wanted = {check->wanted.items, check->wanted.count}};
    tell_scheduler(check);
    job_uploads_watch(task->owner, task->job);
    if (!task->error.kind)
        request_answer(task->request, &(Message){MESSAGE_SUBMITTED, .submitted = body});
    free(check->wanted.items);
}

static void serve_check_upload(void *service, Request *request) {
    static const TaskType TYPE = {find_wanted, tell_wanted, TRY_BRIEFLY};
    start_check(service, &TYPE, request->job, NULL, request);
}

JobUploads *job_uploads_new(Router *router, Scheduler *scheduler, JobTable *jobs, Tasks *tasks,
                            uint64_t asset_limit) {
    static const Route ROUTES[] = {
        {MESSAGE_CHECK_UPLOAD, serve_check_upload, JOB_IN(check_upload)},
    };
    JobUploads *self = NEW(JobUploads);
    *self = (JobUploads){.scheduler = scheduler, .jobs = jobs, .tasks = tasks, .asset_limit = asset_limit};
    router_add(router, ROUTES, COUNT_OF(ROUTES), self);
    for (JobEntry *entry = job_table_first(jobs); entry; entry = entry->hh.next)
        job_uploads_watch(self, entry);
    return self;
}

void job_uploads_free(JobUploads *self) {
    Watch *watch, *next;
    LL_FOREACH_SAFE(self->watches, watch, next)
    free(watch);
    free(self);
}
