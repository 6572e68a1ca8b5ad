#include "coordinator/serve/submissions.h"

#include <sys/param.h>
#include <unistd.h>

#include "common/base/file.h"
#include "coordinator/store/asset_store.h"

struct Submissions {
    Scheduler *scheduler;
    JobTable *jobs;
    Tasks *tasks;
    Records *records;
    JobLoader *loader;
    JobUploads *uploads;
    uint64_t asset_limit;
};

typedef struct Offer {
    Task task;
    WantedAssets wanted;
} Offer;

static void check_offer(Task *task, const Storage *storage) {
    Bytes hashes = task->request->message->offer.hashes;
    ((Offer *)task)->wanted =
        assets_wanted(storage->folder, (const Hash *)hashes.data, hashes.size / HASH_SIZE);
}

static void answer_offer(Task *task) {
    WantedAssets wanted = ((Offer *)task)->wanted;
    request_answer(task->request,
                   &(Message){MESSAGE_SUBMITTED, .submitted.wanted = {wanted.items, wanted.count}});
    free(wanted.items);
}

static void serve_offer(void *service, Request *request) {
    static const TaskType TYPE = {check_offer, answer_offer, TRY_ONCE};
    Submissions *self = service;
    tasks_start(self->tasks, &NEW(Offer)->task,
                (Task){&TYPE, tasks_read_queue(request), .owner = self, .request = request});
}

typedef struct Submission {
    Task task;
    Bytes mapped; /* the description, where it came as an asset */
    Job *description;
    Hash token; /* the request's, or that of the job which it takes up again */
    uint64_t asset_limit;
    JobRecord record;
    WantedAssets wanted;
    size_t present; /* how many of its first assets the job takes up */
    bool is_new;
} Submission;

static Bytes encoded_description(const Submission *submission) {
    return submission->mapped.size ? submission->mapped
                                   : submission->task.request->message->submit.description;
}

/* Whatever came of it. */
static void end_submission(Submission *submission) {
    SubmittedMessage body = {
        submission->record.id, {submission->wanted.items, submission->wanted.count}, submission->token};
    if (!submission->task.error.kind)
        request_answer(submission->task.request, &(Message){MESSAGE_SUBMITTED, .submitted = body});
    file_unmap(submission->mapped);
    free(submission->wanted.items);
    job_free(submission->description);
}

static void store_submission(Task *task, const Storage *storage) {
    Submission *submission = (Submission *)task;
    const Job *job = submission->description;
    JobRecord *record = &submission->record;
    free(submission->wanted.items);
    submission->wanted = assets_wanted(storage->folder, job->assets.items, job->assets.count);
    submission->present = submission->wanted.count
                              ? assets_count_present(storage->folder, job->assets.items, job->assets.count)
                              : job->assets.count;
    record->id = rows_find_token(storage->database, &submission->token);
    bool can_begin = job_frames_supplied(job, submission->present);
    submission->is_new = !record->id && can_begin;
    if (!can_begin) {
        submission->present = 0;
        return;
    }
    if (!assets_sync(storage->folder, &task->error))
        return;
    if (submission->is_new) {
        record->id = rows_add_job(storage->database, &submission->token, job->submitter.text,
                                  encoded_description(submission));
        rows_save_job(storage->database, record);
    }
    assets_use_run(storage->database, storage->folder, record->id, job->assets.items, submission->present);
    /* Any sooner, trimming could drop what the job's later frames need. */
    if (submission->present == job->assets.count && !job->snapshots_to_come)
        assets_trim(storage->database, storage->folder, submission->asset_limit);
}

static void begin_job(Submissions *self, Submission *submission) {
    StoredJob stored = {farm_job_new(&submission->record, submission->description),
                        .token = submission->token};
    submission->description = NULL;
    farm_job_set_assets_stored(stored.job, submission->present);
    JobEntry *entry = job_loader_enter(self->loader, &stored);
    job_uploads_watch(self->uploads, entry);
    const Job *job = entry->job->description;
    char *text = string_format("submitted by %s", job->submitter.text);
    records_note(self->records, entry->job, LOG_LEVEL_INFO, NULL, text);
    free(text);
    for (size_t i = 0; i < MIN(job->left_out.count, EVENTS_KEPT / 2); i++)
        records_add_event(self->records, entry,
                          (Event){.level = LOG_LEVEL_ERROR, "", job->left_out.items[i].text});
}

static void resume_job(Submissions *self, FarmJob *job, const Submission *submission) {
    scheduler_assets_stored(self->scheduler, job, MIN(submission->present, job->description->assets.count));
    if (!submission->wanted.count)
        scheduler_set_lost_asset(self->scheduler, job, NULL);
}

static void submission_stored(Task *task) {
    Submissions *self = task->owner;
    Submission *submission = (Submission *)task;
    if (!task->error.kind) {
        JobEntry *known = job_table_find(self->jobs, submission->record.id);
        if (submission->is_new)
            begin_job(self, submission);
        else if (known)
            resume_job(self, known->job, submission);
    }
    end_submission(submission);
}

/* The database is to hold it, so its file goes at once. If that is not there, it is wanted like any asset. */
static bool take_description_asset(Submission *submission, const Storage *storage, const Hash *hash) {
    submission->wanted = assets_wanted(storage->folder, hash, 1);
    char *path = asset_path(storage->folder, hash);
    bool taken = !submission->wanted.count && file_map(path, &submission->mapped, &submission->task.error);
    if (taken)
        unlink(path);
    free(path);
    return taken;
}

static void decode_submission(Task *task, const Storage *storage) {
    Submission *submission = (Submission *)task;
    const SubmitMessage *submit = &task->request->message->submit;
    if (hash_equal(&submit->description_asset, &(Hash){0}) ||
        take_description_asset(submission, storage, &submit->description_asset))
        submission->description = job_decode(encoded_description(submission), &task->error);
}

static bool awaits_export_of(const JobEntry *entry, const Hash *origin) {
    const FarmJob *job = entry->job;
    return job->description->snapshots_to_come && hash_equal(&job->description->origin, origin) &&
           !entry->removed && !job_state_is_final(job->record.state) && !job->failures.count;
}

/* A command that was killed during its export finds its job again, though it has lost the token. */
static const Hash *token_for(const Submissions *self, const Hash *origin, const Request *request) {
    if (!hash_equal(origin, &(Hash){0}))
        for (const JobEntry *entry = job_table_first(self->jobs); entry; entry = entry->hh.next)
            if (awaits_export_of(entry, origin))
                return &entry->token;
    return &request->message->submit.token;
}

static void submission_decoded(Task *task) {
    static const TaskType STORE = {store_submission, submission_stored, TRY_BRIEFLY};
    Submissions *self = task->owner;
    Submission *submission = (Submission *)task;
    const Job *job = submission->description;
    if (!job) {
        end_submission(submission);
        return;
    }
    submission->token = *token_for(self, &job->origin, task->request);
    submission->record =
        (JobRecord){.priority = job->priority, .samples = job->settings.samples, .submitted = unix_time()};
    submission->asset_limit = self->asset_limit;
    tasks_continue(self->tasks, task, QUEUE_WRITE, &STORE);
}

static void serve_submit(void *service, Request *request) {
    static const TaskType DECODE = {decode_submission, submission_decoded, TRY_ONCE};
    Submissions *self = service;
    tasks_start(self->tasks, &NEW(Submission)->task,
                (Task){&DECODE, QUEUE_TEXT, .owner = self, .request = request});
}

Submissions *submissions_new(Router *router, Scheduler *scheduler, JobTable *jobs, Tasks *tasks,
                             Records *records, JobLoader *loader, JobUploads *uploads, uint64_t asset_limit) {
    static const Route ROUTES[] = {
        {MESSAGE_OFFER, .handler = serve_offer},
        {MESSAGE_SUBMIT, .handler = serve_submit},
    };
    Submissions *self = NEW(Submissions);
    *self = (Submissions){.scheduler = scheduler,
                          .jobs = jobs,
                          .tasks = tasks,
                          .records = records,
                          .loader = loader,
                          .uploads = uploads,
                          .asset_limit = asset_limit};
    router_add(router, ROUTES, COUNT_OF(ROUTES), self);
    return self;
}

void submissions_free(Submissions *self) {
    free(self);
}
