#include "coordinator/serve/server.h"

#include <sodium.h>

#include "common/base/clock.h"
#include "coordinator/kinds/table.h"
#include "coordinator/serve/attachment_requests.h"
#include "coordinator/serve/extensions.h"
#include "coordinator/serve/frames.h"
#include "coordinator/serve/job_requests.h"
#include "coordinator/serve/previews.h"
#include "coordinator/serve/reclaimer.h"
#include "coordinator/serve/rekeying.h"
#include "coordinator/serve/status.h"
#include "coordinator/serve/submissions.h"
#include "coordinator/serve/workers.h"

/* After a restart, workers have so long to come back with what they hold before it is leased again. */
#define ADOPTION_SECONDS 1.0

/* The largest share of the loop's time that goes on ticks out of turn. The rest is left for messages. */
#define DISPATCH_SHARE 0.2

struct Server {
    Scheduler scheduler;
    double tick_cost; /* of the last, in seconds */
    Sessions *sessions;

    JobTable *jobs;
    Grants *grants;
    Tasks *tasks;
    Records *records;
    Spools *spools;
    JobLoader *loader;
    Router *router;

    JobUploads *uploads;
    Submissions *submissions;
    Extensions *extensions;
    JobRequests *job_requests;
    Assets *assets;
    Results *results;
    Frames *frames;
    AttachmentRequests *attachments;
    Reclaimer *reclaimer;
    Rekeying *rekeying;
    Workers *workers;
    Previews *previews;
    Status *status;
};

static void on_grant(void *server, const Lease *lease) {
    grants_send(((Server *)server)->grants, lease);
}

static void on_revoke(void *server, const Lease *lease) {
    grants_revoke(((Server *)server)->grants, lease);
}

static void on_change(void *server, FarmJob *job) {
    records_changed(((Server *)server)->records, job);
}

static void on_discard(void *server, FarmJob *job, Run frames) {
    spools_discard(((Server *)server)->spools, job->context, frames);
}

static void on_failure(void *server, FarmJob *job, const SceneFailure *failure) {
    records_failure(((Server *)server)->records, job, failure);
}

static void on_note(void *server, FarmJob *job, LogLevel level, const FarmWorker *worker, const char *text) {
    records_note(((Server *)server)->records, job, level, worker, text);
}

/* Far from any that an earlier coordinator reached, and from overflowing. */
static uint64_t random_start(void) {
    uint64_t start;
    randombytes_buf(&start, sizeof start);
    return (start >> 2) + 1;
}

static void make_core(Server *self, const ServerOptions *options, Database *database, uint64_t last_spool) {
    Scheduler *scheduler = &self->scheduler;
    self->jobs = job_table_new(scheduler, random_start());
    self->grants = grants_new(scheduler, self->sessions, options->keys, self->jobs);
    self->tasks = tasks_new(options->folder, database, scheduler);
    self->records = records_new(scheduler, self->jobs, self->tasks);
    self->spools = spools_new(options->folder, scheduler, self->sessions, self->jobs, self->tasks,
                              self->records, last_spool);
    self->loader = job_loader_new(scheduler, self->jobs, self->tasks, self->spools);
    self->router = router_new(self->sessions, self->loader);
}

static void make_services(Server *self, const ServerOptions *options) {
    Scheduler *scheduler = &self->scheduler;
    Router *router = self->router;
    JobTable *jobs = self->jobs;
    Tasks *tasks = self->tasks;
    Records *records = self->records;
    Spools *spools = self->spools;
    self->uploads = job_uploads_new(router, scheduler, jobs, tasks, options->asset_limit);
    self->submissions = submissions_new(router, scheduler, jobs, tasks, records, self->loader, self->uploads,
                                        options->asset_limit);
    self->extensions = extensions_new(router, scheduler, tasks, self->uploads);
    self->job_requests = job_requests_new(router, scheduler, tasks, self->loader);
    self->assets = assets_new(router, scheduler, jobs, tasks, self->uploads);
    self->results =
        results_new(router, self->grants, (ResultSink){scheduler, self->sessions, tasks, records, spools});
    self->frames = frames_new(router, options->folder, tasks, records, spools, self->loader, self->grants);
    self->attachments = attachment_requests_new(router, tasks, records, self->loader, self->grants);
    self->reclaimer = reclaimer_new(router, scheduler, jobs, tasks, records, spools);
    self->rekeying = rekeying_new(router, options->folder, scheduler, self->sessions, options->keys, tasks);
    self->workers =
        workers_new(router, scheduler, self->sessions, jobs, tasks, records, self->grants, self->assets);
    self->previews = previews_new(router, scheduler, tasks, spools);
    self->status = status_new(
        router, tasks, self->loader,
        (StatusSources){scheduler, jobs, spools, self->assets, self->results, .started = scheduler->now});
}

static void resume(Server *self, StoredJob *stored) {
    FarmJob *job = job_loader_enter(self->loader, stored)->job;
    scheduler_settle(&self->scheduler, job);
    if (job->record.state == JOB_RUNNING && !self->scheduler.closed)
        self->scheduler.held_until = self->scheduler.now + ADOPTION_SECONDS;
}

/* All is read before the tasks' thread takes the database over. */
static bool read_back(Server *self, const ServerOptions *options, Database *database, Error *error) {
    uint64_t last_spool = rows_last_spool(database);
    self->scheduler.drained = rows_drained(database);
    JobIds ids = rows_current_jobs(database, ENDED_JOBS_SHOWN);
    StoredJob *jobs = NEW_ARRAY(StoredJob, ids.count);
    for (size_t i = 0; i < ids.count; i++)
        if (!job_loader_read(database, ids.items[i], &jobs[i], error) && !database_has_failed(database))
            log_warning("%s", error->message);
    bool read = database_end(database, error);
    make_core(self, options, database, last_spool);
    for (size_t i = 0; i < ids.count; i++) {
        if (read && jobs[i].job)
            resume(self, &jobs[i]);
        stored_job_free(&jobs[i]);
    }
    free(jobs);
    free(ids.items);
    return read;
}

Server *server_new(const ServerOptions *options, Database *database, Error *error) {
    Server *self = NEW(Server);
    self->sessions = options->sessions;
    SchedulerHooks hooks = {self, on_grant, on_revoke, on_change, on_discard, on_failure, on_note};
    scheduler_init(&self->scheduler, &hooks, LEASE_RULES, random_start());
    self->scheduler.closed = options->closed;
    self->scheduler.last_tick = server_read_clock(self);
    bool read = read_back(self, options, database, error);
    make_services(self, options);
    if (read)
        return self;
    server_free(self);
    return NULL;
}

void server_free(Server *self) {
    status_free(self->status);
    previews_free(self->previews);
    workers_free(self->workers);
    rekeying_free(self->rekeying);
    reclaimer_free(self->reclaimer);
    attachment_requests_free(self->attachments);
    frames_free(self->frames);
    results_free(self->results);
    assets_free(self->assets);
    job_requests_free(self->job_requests);
    extensions_free(self->extensions);
    submissions_free(self->submissions);
    job_uploads_free(self->uploads);
    router_free(self->router);
    job_loader_free(self->loader);
    spools_free(self->spools);
    records_free(self->records);
    tasks_free(self->tasks);
    grants_free(self->grants);
    job_table_free(self->jobs);
    scheduler_destroy(&self->scheduler);
    free(self);
}

void server_set_dashboard(Server *self, const char *address) {
    status_set_dashboard(self->status, address);
}

double server_read_clock(Server *self) {
    return self->scheduler.now = self->sessions->now = clock_seconds();
}

int server_descriptor(const Server *self) {
    return tasks_descriptor(self->tasks);
}

void server_take_back_tasks(Server *self) {
    tasks_take_back(self->tasks, 0);
}

void server_take(Server *self, Session *session, Message *message) {
    if (message) {
        Request *request = request_new(self->sessions, session, message);
        if (!tasks_are_stopping(self->tasks))
            router_take(self->router, request);
        request_release(request);
    }
    workers_reap(self->workers);
}

static void tend_writes_and_followers(Server *self) {
    if (tasks_tend(self->tasks))
        reclaimer_make_room(self->reclaimer);
    spools_tend(self->spools);
    results_tend(self->results);
    status_tend(self->status);
    job_loader_tend(self->loader);
}

/* Gives the time at which the scheduler is next due. */
static double tend_scheduler(Server *self) {
    Scheduler *scheduler = &self->scheduler;
    double due =
        scheduler->last_tick + fmax(self->tick_cost / DISPATCH_SHARE, scheduler->dirty ? 0 : TICK_SECONDS);
    if (scheduler->now < due)
        return due;
    scheduler_tick(scheduler);
    self->tick_cost = clock_seconds() - scheduler->now;
    return scheduler->now;
}

double server_tend(Server *self) {
    sessions_beat(self->sessions);
    workers_reap(self->workers);
    tend_writes_and_followers(self);
    previews_tend(self->previews);
    assets_tend(self->assets);
    double due = tend_scheduler(self);
    return fmin(due, clock_seconds() + TICK_SECONDS);
}

void server_stop(Server *self) {
    tasks_stop(self->tasks);
}

void server_finish(Server *self) {
    sessions_end_all(self->sessions, ANY_CLIENT);
    workers_reap(self->workers);
    for (;;) {
        tend_writes_and_followers(self);
        if (!tasks_are_out(self->tasks))
            return;
        tasks_take_back(self->tasks, TICK_SECONDS);
    }
}
