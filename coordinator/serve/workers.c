#include "coordinator/serve/workers.h"

/* More than anyone would type. Every choice of a job compares tags, so their number must be bounded. */
enum { WORKER_MAX_TAGS = 256 };

struct Workers {
    Scheduler *scheduler;
    Sessions *sessions;
    JobTable *jobs;
    Tasks *tasks;
    Records *records;
    Grants *grants;
    Assets *assets;
};

void workers_reap(Workers *self) {
    for (Session *session; (session = sessions_take_ended(self->sessions)); session_release(session)) {
        if (!session->worker)
            continue;
        if (!self->scheduler->closed && !tasks_are_stopping(self->tasks))
            log_info("worker %s has left", session->worker->name.text);
        scheduler_leave(self->scheduler, session->worker);
        session->worker = NULL;
        message_free(session->report);
    }
}

static void serve_join(void *service, Request *request) {
    Workers *self = service;
    const JoinMessage *join = &request->message->join;
    Session *session = request->session;
    if (session->worker || !join->run || !join->devices.count || join->devices.count > WORKER_MAX_DEVICES ||
        join->tags.count > WORKER_MAX_TAGS) {
        request_fail(request, ERROR_INPUT, "a worker joins once, with 1 to %d devices and at most %d tags",
                     WORKER_MAX_DEVICES, WORKER_MAX_TAGS);
        return;
    }
    for (FarmWorker *other = self->scheduler->workers; other; other = other->next)
        if (other->run == join->run || other->run == join->previous_run)
            sessions_end(self->sessions, other->context, NULL);
    workers_reap(self);
    FarmWorker *worker = session->worker = scheduler_join(self->scheduler, join, session);
    if (!self->scheduler->closed)
        log_info("worker %s has joined from %s", worker->name.text, session->address);
    JobEntry *crashed = job_table_find(self->jobs, join->crashed_job);
    if (crashed)
        scheduler_crashed(self->scheduler, crashed->job, worker, join);
    for (size_t i = 0; i < join->leases.count; i++)
        grants_adopt(self->grants, worker, &join->leases.items[i]);
}

static void serve_report(void *service, Request *request) {
    Workers *self = service;
    Session *session = request->session;
    scheduler_report(self->scheduler, session->worker, &request->message->report);
    message_free(session->report);
    session->report = request->message;
    request->message = NULL;
}

static void serve_release(void *service, Request *request) {
    Workers *self = service;
    const ReleaseMessage *release = &request->message->release;
    Lease *lease = farm_worker_lease(request->session->worker, release->lease);
    if (lease && release->cause == RELEASE_ASSET)
        assets_doubt(self->assets, lease, release);
    else if (lease)
        scheduler_release(self->scheduler, lease, release->cause, release->text);
}

static void serve_warning(void *service, Request *request) {
    Workers *self = service;
    const WarningMessage *warning = &request->message->warning;
    const char *name = request->session->worker->name.text;
    JobEntry *entry = job_table_find(self->jobs, warning->job);
    if (entry && !self->scheduler->halted)
        records_add_event(self->records, entry,
                          (Event){.level = LOG_LEVEL_WARNING, name, warning->text, .once = true});
}

static void serve_find_blender(void *service, Request *request) {
    const Workers *self = service;
    const FindBlenderMessage *wanted = &request->message->find_blender;
    if (wanted->engine < ENGINE_SHEAF || wanted->engine > ENGINE_EEVEE || wanted->tags.count > JOB_MAX_TAGS) {
        request_fail(request, ERROR_INPUT, "expected a job's engine, and at most %d tags", JOB_MAX_TAGS);
        return;
    }
    Name tags[JOB_MAX_TAGS];
    for (size_t i = 0; i < wanted->tags.count; i++)
        tags[i] = name_of(wanted->tags.items[i].text);
    Reason lack = blenders_lack(self->scheduler, wanted->engine,
                                (BlenderNeeds){{wanted->major, wanted->minor}, wanted->scripts},
                                &(Names){tags, wanted->tags.count, JOB_MAX_TAGS});
    BlenderFoundMessage found = {.lack = lack.text};
    for (const FarmWorker *worker = self->scheduler->workers; worker; worker = worker->next)
        found.workers++;
    request_answer(request, &(Message){MESSAGE_BLENDER_FOUND, .blender_found = found});
}

typedef struct Draining {
    Task task;
    Name worker;
    bool drained;
} Draining;

static void save_drained(Task *task, const Storage *storage) {
    const Draining *draining = (Draining *)task;
    rows_set_drained(storage->database, draining->worker.text, draining->drained);
}

static void serve_drain(void *service, Request *request) {
    static const TaskType TYPE = {save_drained, NULL, TRY_FOREVER};
    Workers *self = service;
    const DrainMessage *drain = &request->message->drain;
    if (!scheduler_drain(self->scheduler, drain->worker, drain->drained)) {
        request_fail(request, ERROR_INPUT, "there is no worker named '%s'", drain->worker);
        return;
    }
    Draining *draining = NEW(Draining);
    draining->worker = name_of(drain->worker);
    draining->drained = drain->drained;
    tasks_start(self->tasks, &draining->task, (Task){&TYPE, QUEUE_WRITE, .owner = self});
    tasks_answer_when_stored(self->tasks, request);
}

Workers *workers_new(Router *router, Scheduler *scheduler, Sessions *sessions, JobTable *jobs, Tasks *tasks,
                     Records *records, Grants *grants, Assets *assets) {
    static const Route ROUTES[] = {
        {MESSAGE_JOIN, .handler = serve_join},
        {MESSAGE_REPORT, serve_report, .after_join = true},
        {MESSAGE_RELEASE, serve_release, .after_join = true},
        {MESSAGE_WARNING, serve_warning, .after_join = true},
        {MESSAGE_FIND_BLENDER, .handler = serve_find_blender},
        {MESSAGE_DRAIN, .handler = serve_drain},
    };
    Workers *self = NEW(Workers);
    *self = (Workers){.scheduler = scheduler,
                      .sessions = sessions,
                      .jobs = jobs,
                      .tasks = tasks,
                      .records = records,
                      .grants = grants,
                      .assets = assets};
    router_add(router, ROUTES, COUNT_OF(ROUTES), self);
    return self;
}

void workers_free(Workers *self) {
    free(self);
}
