#include "worker/leases.h"

#include <inttypes.h>
#include <utlist.h>

#include "common/base/clock.h"
#include "common/base/log.h"
#include "worker/kinds/table.h"

typedef enum LeaseState { LEASE_WAITING, LEASE_WORKING, LEASE_FINISHED } LeaseState;

typedef struct WorkerLease {
    RunnerLease shared; /* with its runner; the terms are the message's */
    Message *message;
    const LeaseRunner *runner; /* NULL unless that has accepted it */
    LeaseState state;
    Outcome *outcome; /* once it is finished */
    struct WorkerLease *prev, *next;
} WorkerLease;

struct Leases {
    Connection *connection;
    RunnerContext context;
    void *runner_states[LEASE_KIND_COUNT];
    WorkerLease *held; /* oldest first */
};

Leases *leases_new(Connection *connection, const RunnerContext *context) {
    Leases *self = NEW(Leases);
    *self = (Leases){connection, .context = *context};
    for (LeaseKind kind = 0; kind < LEASE_KIND_COUNT; kind++)
        self->runner_states[kind] = LEASE_RUNNERS[kind]->open(&self->context);
    return self;
}

static WorkerLease *find(const Leases *self, uint64_t id) {
    WorkerLease *lease;
    LL_SEARCH_SCALAR(self->held, lease, shared.terms->lease, id);
    return lease;
}

static void *runner_state(const Leases *self, const WorkerLease *lease) {
    return self->runner_states[lease->shared.terms->kind];
}

static void forget(Leases *self, WorkerLease *lease) {
    if (lease->runner)
        lease->runner->forget(runner_state(self, lease), &lease->shared, lease->state == LEASE_WORKING);
    DL_DELETE(self->held, lease);
    outcome_free(lease->outcome);
    message_free(lease->message);
    free(lease);
}

void leases_forget(Leases *leases, uint64_t lease) {
    WorkerLease *held = find(leases, lease);
    if (held)
        forget(leases, held);
}

bool leases_free(Leases *leases, double deadline) {
    while (leases->held)
        forget(leases, leases->held);
    bool ended = true;
    for (LeaseKind kind = 0; kind < LEASE_KIND_COUNT; kind++)
        ended &= LEASE_RUNNERS[kind]->close(leases->runner_states[kind], deadline);
    free(leases);
    return ended;
}

static ReleaseCause cause_of(const Error *error) {
    switch (error->kind) {
    case ERROR_INPUT:
        return RELEASE_INPUT;
    case ERROR_TOO_LARGE:
        return RELEASE_TOO_LARGE;
    case ERROR_HOST_TOO_SMALL:
        return RELEASE_HOST_TOO_SMALL;
    case ERROR_NO_ROOM:
        return RELEASE_NO_ROOM;
    case ERROR_DISK:
        return RELEASE_DISK;
    case ERROR_CANCELLED:
        return RELEASE_RETURNED;
    default:
        return RELEASE_DEVICE;
    }
}

/* If the message is lost, the next join does the same by leaving the lease out. */
static void release(Leases *self, WorkerLease *lease, const Error *error) {
    const LeaseMessage *terms = lease->shared.terms;
    ReleaseMessage body = {.lease = terms->lease, .cause = cause_of(error), .text = error->message};
    if (lease->outcome && lease->outcome->crashed)
        body.cause = RELEASE_CRASH;
    if (lease->shared.lacks_asset) {
        body.cause = RELEASE_ASSET;
        body.asset = lease->shared.asset;
    }
    /* Without a network, the user hears of it from the job. */
    if (body.cause != RELEASE_RETURNED && !self->context.key->in_process)
        log_warning("job %" PRIu64 ": %s", terms->job, error->message);
    connection_send(self->connection, &(Message){MESSAGE_RELEASE, .release = body});
    forget(self, lease);
}

void leases_return_unfinished(Leases *leases) {
    WorkerLease *lease, *next;
    DL_FOREACH_SAFE(leases->held, lease, next) {
        if (lease->state != LEASE_FINISHED)
            release(leases, lease, &(Error){.kind = ERROR_CANCELLED});
    }
}

static bool give_to_runner(Leases *self, WorkerLease *lease, Error *error) {
    const LeaseMessage *terms = lease->shared.terms;
    Frame frame;
    if (!frame_decode(terms->description, &frame, error))
        return false;
    lease->shared.settings = frame.settings;
    if (terms->kind >= LEASE_KIND_COUNT ||
        !LEASE_RUNNERS[terms->kind]->accept(runner_state(self, lease), &lease->shared, &frame))
        return error_set(error, ERROR_FAILED, "the coordinator asked for work that this release cannot do");
    lease->runner = LEASE_RUNNERS[terms->kind];
    return true;
}

void leases_accept(Leases *leases, Message *message) {
    if (find(leases, message->lease.lease)) {
        message_free(message);
        return;
    }
    WorkerLease *lease = NEW(WorkerLease);
    *lease = (WorkerLease){.shared.terms = &message->lease, .message = message};
    DL_APPEND(leases->held, lease);
    Error error;
    if (!give_to_runner(leases, lease, &error))
        release(leases, lease, &error);
}

static void send_result(Leases *self, Outcome *outcome) {
    outcome->result.age = clock_seconds() - outcome->started;
    connection_send_result(self->connection, &outcome->result, outcome->channels);
}

void leases_send_results(Leases *leases) {
    for (WorkerLease *lease = leases->held; lease; lease = lease->next)
        if (lease->outcome)
            send_result(leases, lease->outcome);
}

void leases_answer_pull(Leases *leases, const PullMessage *pull) {
    const WorkerLease *lease = find(leases, pull->lease);
    if (lease && lease->outcome)
        connection_answer_pull(leases->connection, pull, &lease->outcome->result, lease->outcome->channels,
                               lease->outcome->attachment);
}

static void pass_on_warning(Leases *self, uint64_t job, Error *warning) {
    if (!warning->kind)
        return;
    log_warning("job %" PRIu64 ": %s", job, warning->message);
    connection_send(self->connection, &(Message){MESSAGE_WARNING, .warning = {job, warning->message}});
    warning->kind = ERROR_NONE;
}

static void take_outcome(Leases *self, Outcome *outcome) {
    WorkerLease *lease = find(self, outcome->result.lease);
    if (!lease || lease->state != LEASE_WORKING) {
        outcome_free(outcome);
        return;
    }
    lease->state = LEASE_FINISHED;
    lease->outcome = outcome;
    for (size_t i = 0; i < outcome->warnings.count; i++)
        pass_on_warning(self, lease->shared.terms->job, &outcome->warnings.items[i]);
    if (outcome->error.kind) {
        lease->shared.lacks_asset = outcome->lacks_asset;
        lease->shared.asset = outcome->asset;
        release(self, lease, &outcome->error);
        return;
    }
    if (lease->runner->finish)
        lease->runner->finish(runner_state(self, lease), &lease->shared, outcome);
    send_result(self, outcome);
}

static bool needs_device(const WorkerLease *lease, uint32_t device) {
    return lease->runner->waiting_activity && lease->shared.terms->device == device &&
           lease->state != LEASE_FINISHED;
}

/* A later lease of another kind cannot be working, since it would have waited for this one. */
static bool has_its_turn(const Leases *self, const WorkerLease *lease) {
    uint32_t device = lease->shared.terms->device;
    if (!needs_device(lease, device))
        return true;
    for (const WorkerLease *older = self->held; older != lease; older = older->next)
        if (older->runner != lease->runner && needs_device(older, device))
            return false;
    bool vacant = true;
    for (LeaseKind kind = 0; kind < LEASE_KIND_COUNT; kind++)
        if (LEASE_RUNNERS[kind] != lease->runner && LEASE_RUNNERS[kind]->vacate)
            vacant &= LEASE_RUNNERS[kind]->vacate(self->runner_states[kind], device);
    return vacant;
}

static void start_if_ready(Leases *self, WorkerLease *lease, Error *disk_error) {
    Error error;
    StartResult result = lease->runner->start(runner_state(self, lease), &lease->shared, &error);
    pass_on_warning(self, lease->shared.terms->job, &lease->shared.warning);
    if (result == START_DONE)
        lease->state = LEASE_WORKING;
    if (result != START_FAILED)
        return;
    if (error.kind == ERROR_DISK)
        *disk_error = error;
    release(self, lease, &error);
}

static void start_what_is_ready(Leases *self, Error *disk_error) {
    WorkerLease *lease, *next;
    DL_FOREACH_SAFE(self->held, lease, next) {
        if (lease->state == LEASE_WAITING && has_its_turn(self, lease))
            start_if_ready(self, lease, disk_error);
    }
}

void leases_update(Leases *leases, Error *disk_error) {
    loader_update(leases->context.loader);
    for (Outcome *outcome; (outcome = mailbox_take(leases->context.outcomes, 0));)
        take_outcome(leases, outcome);
    start_what_is_ready(leases, disk_error);
}

HeldLease *leases_list(const Leases *leases, size_t *count) {
    ARRAY(HeldLease) list = {0};
    for (const WorkerLease *lease = leases->held; lease; lease = lease->next)
        ARRAY_PUSH(&list, (HeldLease){lease->shared.terms->lease, lease->shared.terms->ticket});
    *count = list.count;
    return list.items;
}

bool leases_are_finished(const Leases *leases) {
    const WorkerLease *lease = leases->held;
    while (lease && lease->state == LEASE_FINISHED)
        lease = lease->next;
    return !lease;
}

Activity leases_activity(const Leases *leases, uint32_t device) {
    Activity activity = ACTIVITY_IDLE;
    for (const WorkerLease *lease = leases->held; lease; lease = lease->next) {
        if (!needs_device(lease, device))
            continue;
        if (lease->state == LEASE_WORKING)
            return ACTIVITY_RENDERING;
        if (activity == ACTIVITY_IDLE)
            activity = lease->runner->waiting_activity(&lease->shared);
    }
    return activity;
}

void leases_find_working(const Leases *leases, uint32_t device, Suspect *suspect) {
    const WorkerLease *lease = leases->held;
    while (lease && !(needs_device(lease, device) && lease->state == LEASE_WORKING))
        lease = lease->next;
    if (lease)
        *suspect = (Suspect){lease->shared.terms->job, lease->shared.terms->frame};
}
