/* Workers as they come, report and go, their leases on the wire, and who is let in. */
#include "coordinator/serve/server.h"
#include "coordinator/serve/ticket.h"

enum { WORKER_MAX_TAGS = 256 };

static Bytes describe(FrameDescription *kept, const FarmJob *job, uint32_t index) {
    if (kept->frame != index || kept->samples != job->record.samples) {
        Frame frame = job_frame(job->description, index);
        free(kept->bytes);
        *kept = (FrameDescription){index, .samples = job->record.samples};
        kept->bytes = frame_encode(&frame, &kept->size);
    }
    return (Bytes){kept->bytes, kept->size};
}

void workers_grant(void *coordinator, const Lease *lease) {
    Coordinator *self = coordinator;
    JobEntry *entry = lease->job->context;
    Ticket ticket = ticket_of_lease(&self->keys, lease, &entry->token);
    const ChunkRange *range = &lease->chunk.range;
    LeaseMessage body = {
        .lease = lease->id,
        .ticket = {(const uint8_t *)&ticket, sizeof ticket},
        .kind = lease->kind,
        .device = ticket.device,
        .job = entry->id,
        .frame = lease->chunk.frame,
        .description = describe(&entry->leased, lease->job, lease->chunk.frame),
        .first_block = range->first_block,
        .block_count = range->block_count,
        .first_sample = range->first_sample,
        .sample_count = range->sample_count,
    };
    if (scheduler_next_frame(&self->scheduler, lease, &body.next_frame))
        body.next_description = describe(&entry->next, lease->job, body.next_frame);
    sessions_send(&self->sessions, lease->worker->context, &(Message){MESSAGE_LEASE, .lease = body});
}

void workers_revoke(void *coordinator, const Lease *lease) {
    Coordinator *self = coordinator;
    sessions_send(&self->sessions, lease->worker->context, &(Message){MESSAGE_REVOKE, .revoke = {lease->id}});
}

void workers_reap(Coordinator *self) {
    for (Session *session; (session = sessions_take_ended(&self->sessions)); session_release(session)) {
        if (!session->worker)
            continue;
        if (!self->scheduler.closed && !self->stopping)
            log_info("worker %s has left", session->worker->name.text);
        scheduler_leave(&self->scheduler, session->worker);
        session->worker = NULL;
        message_free(session->report);
    }
}

static void adopt(Coordinator *self, FarmWorker *worker, const HeldLease *held) {
    Ticket ticket;
    JobEntry *entry =
        ticket_read(&self->keys, worker->run, held->ticket, &ticket) && ticket.lease == held->lease
            ? jobs_find(self, ticket.job)
            : NULL;
    if (!entry || !hash_equal(&entry->token, &ticket.token) ||
        entry->job->record.samples != ticket.job_samples ||
        !scheduler_adopt(&self->scheduler, entry->job, worker, ticket.lease, ticket.kind, ticket.device,
                         ticket.chunk))
        sessions_send(&self->sessions, worker->context, &(Message){MESSAGE_REVOKE, .revoke = {held->lease}});
}

void serve_join(Coordinator *self, Request *request) {
    const JoinMessage *join = &request->message->join;
    Session *session = request->session;
    if (session->worker || !join->run || !join->devices.count || join->devices.count > WORKER_MAX_DEVICES ||
        join->tags.count > WORKER_MAX_TAGS) {
        answer_failure(self, request, ERROR_INPUT,
                       "a worker joins once, with 1 to %d devices and at most %d tags", WORKER_MAX_DEVICES,
                       WORKER_MAX_TAGS);
        return;
    }
    for (FarmWorker *other = self->scheduler.workers; other; other = other->next)
        if (other->run == join->run || other->run == join->previous_run)
            sessions_end(&self->sessions, other->context, NULL);
    workers_reap(self);
    FarmWorker *worker = session->worker = scheduler_join(&self->scheduler, join, session);
    if (!self->scheduler.closed)
        log_info("worker %s has joined from %s", worker->name.text, session->address);
    JobEntry *crashed = jobs_find(self, join->crashed_job);
    if (crashed)
        scheduler_crashed(&self->scheduler, crashed->job, worker, join);
    for (size_t i = 0; i < join->leases.count; i++)
        adopt(self, worker, &join->leases.items[i]);
}

void serve_report(Coordinator *self, Request *request) {
    Session *session = request->session;
    scheduler_report(&self->scheduler, session->worker, &request->message->report);
    message_free(session->report);
    session->report = request->message;
    request->message = NULL;
}

void serve_release(Coordinator *self, Request *request) {
    const ReleaseMessage *release = &request->message->release;
    Lease *lease = farm_worker_lease(request->session->worker, release->lease);
    if (lease && release->cause == RELEASE_ASSET)
        assets_doubt(self, lease, release);
    else if (lease)
        scheduler_release(&self->scheduler, lease, release->cause, release->text);
}

void serve_warning(Coordinator *self, Request *request) {
    const WarningMessage *warning = &request->message->warning;
    const char *name = request->session->worker->name.text;
    JobEntry *entry = jobs_find(self, warning->job);
    if (entry && !self->scheduler.halted)
        records_add_event(self, entry,
                          (Event){.level = LOG_LEVEL_WARNING, name, warning->text, .once = true});
}

bool workers_may_read(Coordinator *self, uint64_t run, Bytes ticket_bytes, uint64_t job, uint32_t frame) {
    Ticket ticket;
    JobEntry *entry = ticket_read(&self->keys, run, ticket_bytes, &ticket) ? jobs_find(self, job) : NULL;
    for (const Lease *lease = entry ? entry->job->leases : NULL; lease; lease = lease->job_next)
        if (lease->id == ticket.lease)
            return lease->kind == LEASE_DENOISE && lease->chunk.frame == frame;
    return false;
}

typedef struct Draining {
    Task task;
    Name worker;
    bool drained;
} Draining;

static void save_drained(Task *task, const Workplace *place) {
    const Draining *draining = (Draining *)task;
    rows_set_drained(place->database, draining->worker.text, draining->drained);
}

void serve_drain(Coordinator *self, Request *request) {
    static const TaskType TYPE = {save_drained, NULL, TRY_FOREVER};
    const DrainMessage *drain = &request->message->drain;
    if (!scheduler_drain(&self->scheduler, drain->worker, drain->drained)) {
        answer_failure(self, request, ERROR_INPUT, "there is no worker named '%s'", drain->worker);
        return;
    }
    Draining *draining = NEW(Draining);
    draining->worker = name_of(drain->worker);
    draining->drained = drain->drained;
    task_start(self, &draining->task, LANE_WRITE, &TYPE, NULL, NULL);
    answer_when_stored(self, request);
}

typedef struct Replacing {
    Task task;
    FarmKey old, key;
} Replacing;

static void save_key(Task *task, const Workplace *place) {
    const Replacing *replacing = (Replacing *)task;
    if (!key_save(&replacing->key, place->folder, &task->error))
        key_save(&replacing->old, place->folder, &(Error){0});
}

static void key_saved(Coordinator *self, Task *task) {
    const FarmKey *key = &((Replacing *)task)->key;
    self->replacing_key = false;
    if (task->error.kind)
        return;
    *keys_of_role(&self->keys, key->role) = *key;
    listener_admit(&self->sessions.listener, &self->keys);
    log_info("the %s key has been replaced", role_name(key->role));
    char *path = key_path(self->folder, key->role);
    answer(self, task->request, &(Message){MESSAGE_DONE, .done = {path}});
    free(path);
    sessions_end_all(&self->sessions, key->role);
}

void serve_replace_key(Coordinator *self, Request *request) {
    static const TaskType TYPE = {save_key, key_saved, TRY_BRIEFLY};
    Role role = request->message->replace_key.role;
    if ((role != ROLE_ADMIN && role != ROLE_WORKER) || self->scheduler.closed) {
        answer_failure(self, request, ERROR_INPUT, "there is no such key");
    } else if (self->replacing_key) {
        answer_failure(self, request, ERROR_FAILED, "a key is being replaced just now: try again");
    } else {
        Replacing *replacing = NEW(Replacing);
        replacing->old = *keys_of_role(&self->keys, role);
        replacing->key = key_renewed(&replacing->old);
        self->replacing_key = true;
        task_start(self, &replacing->task, LANE_PIXELS, &TYPE, request, NULL);
    }
}
