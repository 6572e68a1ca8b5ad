#include "coordinator/serve/extensions.h"

#include <inttypes.h>

struct Extensions {
    Scheduler *scheduler;
    Tasks *tasks;
    JobUploads *uploads;
};

static Extension extension_of(const Request *request) {
    const ExtendMessage *extend = &request->message->extend;
    return (Extension){{extend->first_root, extend->first_asset}, extend->roots, extend->assets};
}

/* The job may have been removed since the request came. */
static void store_extension(Task *task, const Storage *storage) {
    Extension extension = extension_of(task->request);
    uint64_t id = task->request->message->extend.job;
    if (rows_find_token(storage->database, &task->job->token) == id)
        rows_add_extension(storage->database, id, &extension);
    else
        error_set(&task->error, ERROR_INPUT, "there is no job %" PRIu64, id);
}

static void extension_stored(Task *task) {
    Extensions *self = task->owner;
    Extension extension = extension_of(task->request);
    if (task->error.kind || !scheduler_extend_job(self->scheduler, task->job->job, &extension, &task->error))
        return;
    job_uploads_watch(self->uploads, task->job);
    request_answer(task->request, &(Message){.type = MESSAGE_DONE});
}

static void serve_extend(void *service, Request *request) {
    static const TaskType TYPE = {store_extension, extension_stored, TRY_BRIEFLY};
    Extensions *self = service;
    const Job *job = request->job->job->description;
    Extension extension = extension_of(request);
    Error error;
    if (!job_check_extension(job, &extension, &error))
        request_fail(request, error.kind, "%s", error.message);
    else if (job_has_extension(job, &extension))
        request_answer(request, &(Message){.type = MESSAGE_DONE});
    else
        tasks_start(self->tasks, NEW(Task),
                    (Task){&TYPE, QUEUE_WRITE, .owner = self, .request = request,
                           .abandoned = &request->job->removed});
}

static void serve_fail_export(void *service, Request *request) {
    Extensions *self = service;
    scheduler_fail_export(self->scheduler, request->job->job, request->message->fail_export.text);
    tasks_answer_when_stored(self->tasks, request);
}

Extensions *extensions_new(Router *router, Scheduler *scheduler, Tasks *tasks, JobUploads *uploads) {
    static const Route ROUTES[] = {
        {MESSAGE_EXTEND, serve_extend, JOB_IN(extend)},
        {MESSAGE_FAIL_EXPORT, serve_fail_export, JOB_IN(fail_export)},
    };
    Extensions *self = NEW(Extensions);
    *self = (Extensions){scheduler, tasks, uploads};
    router_add(router, ROUTES, COUNT_OF(ROUTES), self);
    return self;
}

void extensions_free(Extensions *self) {
    free(self);
}
