#include "coordinator/serve/job_requests.h"

#include <inttypes.h>

#include "coordinator/store/asset_store.h"

struct JobRequests {
    Scheduler *scheduler;
    Tasks *tasks;
    JobLoader *loader;
};

static void serve_control(void *service, Request *request) {
    JobRequests *self = service;
    const ControlMessage *control = &request->message->control;
    Error error;
    if (control->action == ACTION_REMOVE || control->action == ACTION_WITHDRAW)
        job_loader_remove(self->loader, request, control->action == ACTION_WITHDRAW);
    else if (scheduler_control(self->scheduler, request->job->job, control->action, control->value, &error))
        tasks_answer_when_stored(self->tasks, request);
    else
        request_fail(request, error.kind, "job %" PRIu64 ": %s", control->job, error.message);
}

static void serve_find_job(void *service, Request *request) {
    (void)service;
    request_answer(request, &(Message){MESSAGE_FOUND, .found = {request->job->id, request->job->token}});
}

typedef struct Search {
    Task task;
    uint64_t id;
} Search;

static void find_last(Task *task, const Storage *storage) {
    const char *submitter = task->request->message->find_last.submitter;
    ((Search *)task)->id = rows_find_last(storage->database, submitter);
    if (!((Search *)task)->id)
        error_set(&task->error, ERROR_INPUT, "%s has no job on this farm", submitter);
}

static void tell_last(Task *task) {
    JobRequests *self = task->owner;
    if (!task->error.kind)
        job_loader_with(self->loader, task->request, ((Search *)task)->id, serve_find_job, self);
}

static void serve_find_last(void *service, Request *request) {
    static const TaskType TYPE = {find_last, tell_last, TRY_ONCE};
    JobRequests *self = service;
    tasks_start(self->tasks, &NEW(Search)->task,
                (Task){&TYPE, QUEUE_QUERY, .owner = self, .request = request});
}

typedef struct Describing {
    Task task;
    Job job; /* shares the entry's lists, which never change */
    uint8_t *bytes;
    size_t size;
    Hash asset;
} Describing;

static void describe(Task *task, const Storage *storage) {
    Describing *describing = (Describing *)task;
    describing->bytes = job_encode(&describing->job, &describing->size);
    if (describing->size > INLINE_DESCRIPTION_MAX_SIZE) {
        asset_write(storage->folder, (Bytes){describing->bytes, describing->size}, &describing->asset,
                    &task->error);
        describing->size = 0;
    }
}

static void tell_description(Task *task) {
    Describing *describing = (Describing *)task;
    DescriptionMessage body = {{describing->bytes, describing->size}, task->job->token, describing->asset};
    if (!task->error.kind)
        request_answer(task->request, &(Message){MESSAGE_DESCRIPTION, .description = body});
    free(describing->bytes);
}

static void serve_describe(void *service, Request *request) {
    static const TaskType TYPE = {describe, tell_description, TRY_ONCE};
    JobRequests *self = service;
    Describing *describing = NEW(Describing);
    describing->job = *request->job->job->description;
    tasks_start(self->tasks, &describing->task, (Task){&TYPE, QUEUE_TEXT, .owner = self, .request = request});
}

JobRequests *job_requests_new(Router *router, Scheduler *scheduler, Tasks *tasks, JobLoader *loader) {
    static const Route ROUTES[] = {
        {MESSAGE_CONTROL, serve_control, JOB_IN(control)},
        {MESSAGE_FIND_JOB, serve_find_job, JOB_IN(find_job)},
        {MESSAGE_FIND_LAST, .handler = serve_find_last},
        {MESSAGE_DESCRIBE, serve_describe, JOB_IN(describe)},
    };
    JobRequests *self = NEW(JobRequests);
    *self = (JobRequests){.scheduler = scheduler, .tasks = tasks, .loader = loader};
    router_add(router, ROUTES, COUNT_OF(ROUTES), self);
    return self;
}

void job_requests_free(JobRequests *self) {
    free(self);
}
