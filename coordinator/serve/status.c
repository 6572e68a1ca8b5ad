#include "coordinator/serve/status.h"

#include <inttypes.h>
#include <utlist.h>

#include "coordinator/serve/frames.h"

/* A follower is answered at least so often, which is well within the time that a client waits. */
#define MAX_FOLLOW_SECONDS 2.0

/* A request that waits for its job to change. */
typedef struct Follower {
    Request *request;
    double deadline;
    struct Follower *prev, *next;
} Follower;

struct Status {
    Tasks *tasks;
    JobLoader *loader;
    StatusSources sources;
    Follower *followers;
};

static Bytes bytes_of(const JsonWriter *json) {
    return (Bytes){(const uint8_t *)json->text, json->size};
}

static void tell_status(void *service, Request *request) {
    Status *self = service;
    JsonWriter json = {0};
    if (request->job)
        status_of_job(&json, &self->sources, request->job, true);
    else
        status_of_farm(&json, &self->sources);
    request_answer(request, &(Message){MESSAGE_JSON, .json = {bytes_of(&json)}});
    free(json.text);
}

static void serve_status(void *service, Request *request) {
    Status *self = service;
    if (request->message->status.job)
        job_loader_with(self->loader, request, request->message->status.job, tell_status, self);
    else
        tell_status(self, request);
}

typedef struct LogTask {
    Task task;
    JsonWriter json;
} LogTask;

static void put_event(void *json, const Event *event) {
    static const char *const LEVELS[] = {"info", "warning", "error"};
    open_object(json, NULL);
    put_number(json, "time", event->time);
    put_text(json, "level", LEVELS[event->level % COUNT_OF(LEVELS)]);
    put_text(json, "worker", event->worker);
    put_text(json, "text", event->text);
    close_object(json);
}

static void read_events(Task *task, const Storage *storage) {
    JsonWriter *json = &((LogTask *)task)->json;
    open_list(json, NULL);
    rows_each_event(storage->database, task->request->message->logs.job, put_event, json);
    close_list(json);
}

static void tell_events(Task *task) {
    JsonWriter *json = &((LogTask *)task)->json;
    if (!task->error.kind)
        request_answer(task->request, &(Message){MESSAGE_JSON, .json = {bytes_of(json)}});
    free(json->text);
}

static void serve_logs(void *service, Request *request) {
    static const TaskType TYPE = {read_events, tell_events, TRY_ONCE};
    Status *self = service;
    tasks_start(self->tasks, &NEW(LogTask)->task,
                (Task){&TYPE, QUEUE_QUERY, .owner = self, .request = request});
}

static FrameRun *runs_of(const RunSet *set) {
    FrameRun *runs = NEW_ARRAY(FrameRun, set->runs.count);
    for (size_t i = 0; i < set->runs.count; i++)
        runs[i] = (FrameRun){set->runs.items[i].first, set->runs.items[i].count};
    return runs;
}

static void tell_progress(Status *self, Request *request) {
    JobEntry *entry = request->job;
    const FarmJob *job = entry->job;
    if (entry->removed) {
        request_fail(request, ERROR_CANCELLED, "job %" PRIu64 " has been removed", entry->id);
        return;
    }
    JsonWriter json = {0};
    status_of_job(&json, &self->sources, entry, true);
    RunSet fetchable = frames_fetchable(entry);
    ProgressMessage progress = {
        .revision = entry->revision,
        .state = job->record.state,
        .samples = job->record.samples,
        .done = {runs_of(&fetchable), fetchable.runs.count},
        .failed = {runs_of(&job->pool.failed), job->pool.failed.runs.count},
        .bad_input = job->record.state == JOB_FAILED && job->record.failure.kind == ERROR_INPUT,
        .wants_assets = job->lost_asset != NULL,
        .status = bytes_of(&json),
    };
    request_answer(request, &(Message){MESSAGE_PROGRESS, .progress = progress});
    run_set_clear(&fetchable);
    free((void *)progress.done.items);
    free((void *)progress.failed.items);
    free(json.text);
}

static void serve_follow(void *service, Request *request) {
    Status *self = service;
    Follower *follower = NEW(Follower);
    follower->request = request_retain(request);
    follower->deadline =
        self->sources.scheduler->now + fmin(request->message->follow.seconds, MAX_FOLLOW_SECONDS);
    DL_APPEND(self->followers, follower);
}

void status_tend(Status *self) {
    bool stopping = tasks_are_stopping(self->tasks);
    Follower *follower, *next;
    DL_FOREACH_SAFE(self->followers, follower, next) {
        Request *request = follower->request;
        if (request->message->follow.revision == request->job->revision && !request->job->removed &&
            self->sources.scheduler->now < follower->deadline && !stopping)
            continue;
        DL_DELETE(self->followers, follower);
        free(follower);
        if (!stopping)
            tell_progress(self, request);
        request_release(request);
    }
}

void status_set_dashboard(Status *self, const char *address) {
    self->sources.dashboard = address;
}

Status *status_new(Router *router, Tasks *tasks, JobLoader *loader, StatusSources sources) {
    static const Route ROUTES[] = {
        {MESSAGE_STATUS, serve_status, TOKEN_IN(status)},
        {MESSAGE_LOGS, serve_logs, JOB_IN(logs)},
        {MESSAGE_FOLLOW, serve_follow, JOB_IN(follow)},
    };
    Status *self = NEW(Status);
    *self = (Status){.tasks = tasks, .loader = loader, .sources = sources};
    router_add(router, ROUTES, COUNT_OF(ROUTES), self);
    return self;
}

void status_free(Status *self) {
    free(self);
}
