/* Requests for status, progress and logs. */
#include "coordinator/serve/server.h"

#define LONGEST_FOLLOW_SECONDS 2.0

static Bytes bytes_of(const JsonWriter *json) {
    return (Bytes){(const uint8_t *)json->text, json->size};
}

static void tell_status(Coordinator *self, Request *request) {
    JsonWriter json = {0};
    if (request->job)
        status_of_job(&json, self, request->job, true);
    else
        status_of_farm(&json, self);
    answer(self, request, &(Message){MESSAGE_JSON, .json = {bytes_of(&json)}});
    free(json.text);
}

void serve_status(Coordinator *self, Request *request) {
    if (request->message->status.job)
        jobs_with(self, request, request->message->status.job, tell_status);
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

static void read_events(Task *task, const Workplace *place) {
    JsonWriter *json = &((LogTask *)task)->json;
    open_list(json, NULL);
    rows_each_event(place->database, task->request->message->logs.job, put_event, json);
    close_list(json);
}

static void tell_events(Coordinator *self, Task *task) {
    JsonWriter *json = &((LogTask *)task)->json;
    if (!task->error.kind)
        answer(self, task->request, &(Message){MESSAGE_JSON, .json = {bytes_of(json)}});
    free(json->text);
}

void serve_logs(Coordinator *self, Request *request) {
    static const TaskType TYPE = {read_events, tell_events, TRY_ONCE};
    task_start(self, &NEW(LogTask)->task, LANE_QUERY, &TYPE, request, NULL);
}

static FrameRun *runs_of(const RunSet *set) {
    FrameRun *runs = NEW_ARRAY(FrameRun, set->runs.count);
    for (size_t i = 0; i < set->runs.count; i++)
        runs[i] = (FrameRun){set->runs.items[i].first, set->runs.items[i].count};
    return runs;
}

static void tell_progress(Coordinator *self, Request *request) {
    JobEntry *entry = request->job;
    const FarmJob *job = entry->job;
    if (entry->removed) {
        answer_failure(self, request, ERROR_CANCELLED, "job %" PRIu64 " has been removed", entry->id);
        return;
    }
    JsonWriter json = {0};
    status_of_job(&json, self, entry, true);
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
    answer(self, request, &(Message){MESSAGE_PROGRESS, .progress = progress});
    run_set_clear(&fetchable);
    free((void *)progress.done.items);
    free((void *)progress.failed.items);
    free(json.text);
}

void serve_follow(Coordinator *self, Request *request) {
    request->deadline = self->scheduler.now + fmin(request->message->follow.seconds, LONGEST_FOLLOW_SECONDS);
    request_retain(request);
    DL_APPEND(self->followers, request);
}

void followers_tend(Coordinator *self) {
    Request *request, *next;
    DL_FOREACH_SAFE(self->followers, request, next) {
        if (request->message->follow.revision == request->job->revision && !request->job->removed &&
            self->scheduler.now < request->deadline && !self->stopping)
            continue;
        DL_DELETE(self->followers, request);
        if (!self->stopping)
            tell_progress(self, request);
        request_release(self, request);
    }
}
