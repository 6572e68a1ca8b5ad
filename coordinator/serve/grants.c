#include "coordinator/serve/grants.h"

#include <string.h>

#include "coordinator/schedule/scheduler.h"
#include "coordinator/serve/ticket.h"

/* One frame has many leases, so its encoded description is kept. This is more frames than are usually open;
 * two that share a slot are only encoded more often. */
enum { DESCRIPTIONS_KEPT = 64 };

typedef struct Description {
    uint64_t job;
    uint32_t frame, samples;
    uint8_t *bytes;
    size_t size;
} Description;

struct Grants {
    Scheduler *scheduler;
    Sessions *sessions;
    const FarmKeys *keys;
    JobTable *jobs;
    Description descriptions[DESCRIPTIONS_KEPT];
};

Grants *grants_new(Scheduler *scheduler, Sessions *sessions, const FarmKeys *keys, JobTable *jobs) {
    Grants *self = NEW(Grants);
    *self = (Grants){.scheduler = scheduler, .sessions = sessions, .keys = keys, .jobs = jobs};
    return self;
}

void grants_free(Grants *self) {
    for (size_t i = 0; i < DESCRIPTIONS_KEPT; i++)
        free(self->descriptions[i].bytes);
    free(self);
}

/* A lease's own frame and its next one use different halves of the slots, so neither frees the other. */
static Bytes describe(Grants *self, const FarmJob *job, uint32_t index, bool is_next) {
    const JobRecord *record = &job->record;
    Description *kept = &self->descriptions[((record->id + index) * 2 + is_next) % DESCRIPTIONS_KEPT];
    if (kept->job != record->id || kept->frame != index || kept->samples != record->samples) {
        Frame frame = job_frame(job->description, index);
        free(kept->bytes);
        *kept = (Description){record->id, index, .samples = record->samples};
        kept->bytes = frame_encode(&frame, &kept->size);
    }
    return (Bytes){kept->bytes, kept->size};
}

void grants_send(Grants *self, const Lease *lease) {
    JobEntry *entry = lease->job->context;
    Ticket ticket = ticket_of_lease(self->keys, lease, &entry->token);
    const ChunkRange *range = &lease->chunk.range;
    LeaseMessage body = {
        .lease = lease->id,
        .ticket = {(const uint8_t *)&ticket, sizeof ticket},
        .kind = lease->kind,
        .device = ticket.device,
        .job = entry->id,
        .frame = lease->chunk.frame,
        .description = describe(self, lease->job, lease->chunk.frame, false),
        .first_block = range->first_block,
        .block_count = range->block_count,
        .first_sample = range->first_sample,
        .sample_count = range->sample_count,
        .blender = ticket.blender,
    };
    if (scheduler_next_frame(self->scheduler, lease, &body.next_frame))
        body.next_description = describe(self, lease->job, body.next_frame, true);
    sessions_send(self->sessions, lease->worker->context, &(Message){MESSAGE_LEASE, .lease = body});
}

void grants_revoke(Grants *self, const Lease *lease) {
    sessions_send(self->sessions, lease->worker->context, &(Message){MESSAGE_REVOKE, .revoke = {lease->id}});
}

/* A job that has had no result is bound to no Blender between sessions, so the ticket binds it again. */
static bool has_jobs_blender(FarmJob *job, const Ticket *ticket) {
    if (!job_is_for_blender(job->description))
        return true;
    if (*ticket->blender && !*job->record.renderer.text)
        job->record.renderer = name_of(ticket->blender);
    return !*ticket->blender || strcmp(job->record.renderer.text, ticket->blender) == 0;
}

void grants_adopt(Grants *self, FarmWorker *worker, const HeldLease *held) {
    Ticket ticket;
    JobEntry *entry =
        ticket_read(self->keys, worker->run, held->ticket, &ticket) && ticket.lease == held->lease
            ? job_table_find(self->jobs, ticket.job)
            : NULL;
    if (!entry || !hash_equal(&entry->token, &ticket.token) ||
        entry->job->record.samples != ticket.job_samples || !has_jobs_blender(entry->job, &ticket) ||
        !scheduler_adopt(self->scheduler, entry->job, worker, ticket.lease, ticket.kind, ticket.device,
                         ticket.chunk))
        sessions_send(self->sessions, worker->context, &(Message){MESSAGE_REVOKE, .revoke = {held->lease}});
}

static bool may_read(Grants *self, uint64_t run, Bytes ticket_bytes, uint64_t job, uint32_t frame) {
    Ticket ticket;
    JobEntry *entry =
        ticket_read(self->keys, run, ticket_bytes, &ticket) ? job_table_find(self->jobs, job) : NULL;
    for (const Lease *lease = entry ? entry->job->leases : NULL; lease; lease = lease->job_next)
        if (lease->id == ticket.lease)
            return lease->rules->reads_frame && lease->chunk.frame == frame;
    return false;
}

bool grants_refuse_reader(Grants *self, Request *request, uint64_t run, Bytes ticket, uint64_t job,
                          uint32_t frame) {
    if (request->session->roles & ROLE_ADMIN || may_read(self, run, ticket, job, frame))
        return false;
    request_fail(
        request, ERROR_UNREACHABLE,
        "the worker key is refused for any frame but one that it has been asked to denoise or composite");
    return true;
}
