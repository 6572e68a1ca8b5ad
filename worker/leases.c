#include "worker/leases.h"

#include <inttypes.h>
#include <utlist.h>

#include "common/base/clock.h"
#include "common/base/log.h"
#include "worker/denoise_task.h"
#include "worker/outcome.h"

typedef enum LeaseState { LEASE_WAITING, LEASE_WORKING, LEASE_FINISHED } LeaseState;

typedef struct Lease {
    Message *message;
    const LeaseMessage *terms; /* the message's */
    LeaseState state;
    Settings settings;
    LoadedFrame *frame; /* for rendering, until it is finished */
    LoadedFrame *ahead; /* the job's next frame, held by the newest lease that names it */
    Outcome *outcome;   /* once it is finished */
    struct Lease *prev, *next;
} Lease;

struct Leases {
    LeaseContext context;
    Lease *held;            /* oldest first */
    DenoiseTask *denoising; /* one at a time, since each uses every core; it may outlast its lease */
};

Leases *leases_new(const LeaseContext *context) {
    Leases *self = NEW(Leases);
    self->context = *context;
    return self;
}

static Lease *find(const Leases *self, uint64_t id) {
    Lease *lease;
    LL_SEARCH_SCALAR(self->held, lease, terms->lease, id);
    return lease;
}

static void forget(Leases *self, Lease *lease) {
    if (lease->state == LEASE_WORKING && lease->terms->kind == LEASE_RENDER)
        device_thread_drop(self->context.devices[lease->terms->device], lease->terms->lease);
    if (self->denoising && denoise_task_lease(self->denoising) == lease->terms->lease)
        denoise_task_cancel(self->denoising);
    if (lease->frame)
        loader_release(lease->frame);
    if (lease->ahead)
        loader_release(lease->ahead);
    DL_DELETE(self->held, lease);
    outcome_free(lease->outcome);
    message_free(lease->message);
    free(lease);
}

void leases_forget(Leases *leases, uint64_t lease) {
    Lease *held = find(leases, lease);
    if (held)
        forget(leases, held);
}

bool leases_free(Leases *leases, double deadline) {
    while (leases->held)
        forget(leases, leases->held);
    bool ended = !leases->denoising || denoise_task_free(leases->denoising, deadline);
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
static void release(Leases *self, Lease *lease, const Error *error) {
    const LeaseMessage *terms = lease->terms;
    ReleaseMessage body = {.lease = terms->lease, .cause = cause_of(error), .text = error->message};
    if (lease->frame && lease->frame->lacks_asset) {
        body.cause = RELEASE_ASSET;
        body.asset = lease->frame->asset;
    }
    /* Without a network, the user hears of it from the job. */
    if (body.cause != RELEASE_RETURNED && !self->context.key->in_process)
        log_warning("job %" PRIu64 ": %s", terms->job, error->message);
    connection_send(self->context.connection, &(Message){MESSAGE_RELEASE, .release = body});
    forget(self, lease);
}

void leases_return_unfinished(Leases *leases) {
    Lease *lease, *next;
    DL_FOREACH_SAFE(leases->held, lease, next) {
        if (lease->state != LEASE_FINISHED)
            release(leases, lease, &(Error){.kind = ERROR_CANCELLED});
    }
}

static bool check_terms(const Leases *self, const Lease *lease, Error *error) {
    const LeaseMessage *terms = lease->terms;
    FilmLayout layout = film_layout(&lease->settings);
    bool possible = terms->kind == LEASE_DENOISE
                        ? layout.albedo && layout.normal
                        : terms->kind == LEASE_RENDER && terms->device < self->context.device_count &&
                              terms->block_count && terms->block_count <= CHUNK_MAX_BLOCKS &&
                              (uint64_t)terms->first_block + terms->block_count <=
                                  (uint64_t)layout.columns * layout.rows &&
                              terms->sample_count && terms->sample_count <= PASS_MAX_SAMPLES &&
                              terms->first_sample <= FRAME_MAX_SAMPLES - terms->sample_count;
    return possible ||
           error_set(error, ERROR_FAILED, "the coordinator asked for work that this release cannot do");
}

/* The frame is handed from lease to lease, so that one which fails to load is tried only once. Its fault is
 * told when a lease of its own comes. */
static void load_ahead(Leases *self, Lease *lease) {
    const LeaseMessage *terms = lease->terms;
    for (Lease *older = self->held; older; older = older->next) {
        if (older->ahead && older->terms->job == terms->job &&
            older->terms->next_frame == terms->next_frame) {
            lease->ahead = older->ahead;
            older->ahead = NULL;
            return;
        }
    }
    Frame frame;
    if (frame_decode(terms->next_description, &frame, &(Error){0}))
        lease->ahead = loader_acquire(self->context.loader, terms->next_description, &frame, terms->job,
                                      terms->next_frame);
}

void leases_accept(Leases *leases, Message *message) {
    const LeaseMessage *terms = &message->lease;
    if (find(leases, terms->lease)) {
        message_free(message);
        return;
    }
    Lease *lease = NEW(Lease);
    *lease = (Lease){.message = message, .terms = terms};
    DL_APPEND(leases->held, lease);
    Frame frame;
    Error error;
    bool decoded = frame_decode(terms->description, &frame, &error);
    if (decoded)
        lease->settings = frame.settings;
    if (!decoded || !check_terms(leases, lease, &error)) {
        release(leases, lease, &error);
    } else if (terms->kind == LEASE_RENDER) {
        lease->frame =
            loader_acquire(leases->context.loader, terms->description, &frame, terms->job, terms->frame);
        if (terms->next_description.size)
            load_ahead(leases, lease);
    }
}

static void send_result(Leases *self, Outcome *outcome) {
    outcome->result.age = clock_seconds() - outcome->started;
    connection_send_result(self->context.connection, &outcome->result, outcome->channels);
}

void leases_send_results(Leases *leases) {
    for (Lease *lease = leases->held; lease; lease = lease->next)
        if (lease->outcome)
            send_result(leases, lease->outcome);
}

static void take_outcome(Leases *self, Outcome *outcome) {
    if (self->denoising && denoise_task_lease(self->denoising) == outcome->result.lease) {
        denoise_task_free(self->denoising, INFINITY);
        self->denoising = NULL;
    }
    Lease *lease = find(self, outcome->result.lease);
    if (!lease || lease->state != LEASE_WORKING) {
        outcome_free(outcome);
        return;
    }
    lease->state = LEASE_FINISHED;
    lease->outcome = outcome;
    if (outcome->error.kind) {
        release(self, lease, &outcome->error);
        return;
    }
    if (lease->frame) {
        outcome->result.load_seconds = lease->frame->load_seconds;
        lease->frame->load_seconds = 0;
        outcome->camera = render_frame_camera(lease->frame->frame);
        outcome->result.camera = (Bytes){(const uint8_t *)&outcome->camera, sizeof outcome->camera};
        loader_release(lease->frame);
        lease->frame = NULL;
    }
    send_result(self, outcome);
}

static void pass_on_warning(Leases *self, uint64_t job, Error *warning) {
    if (!warning->kind)
        return;
    log_warning("job %" PRIu64 ": %s", job, warning->message);
    connection_send(self->context.connection,
                    &(Message){MESSAGE_WARNING, .warning = {job, warning->message}});
    warning->kind = ERROR_NONE;
}

static void start_rendering(Leases *self, Lease *lease) {
    const LeaseMessage *terms = lease->terms;
    pass_on_warning(self, terms->job, &lease->frame->error);
    DeviceChunk chunk = {
        .lease = terms->lease,
        .job = terms->job,
        .frame_index = terms->frame,
        .channels = film_layout(&lease->settings).channels,
        .frame = lease->frame->frame,
        .range = {terms->first_block, terms->block_count, terms->first_sample, terms->sample_count},
    };
    device_thread_render(self->context.devices[terms->device], &chunk);
    lease->state = LEASE_WORKING;
}

static void start_if_ready(Leases *self, Lease *lease, Error *disk_error) {
    const LeaseContext *context = &self->context;
    if (lease->terms->kind == LEASE_DENOISE) {
        if (self->denoising)
            return;
        self->denoising =
            denoise_task_start(context->key, context->run, lease->terms, &lease->settings, context->outcomes);
        lease->state = LEASE_WORKING;
    } else if (lease->frame->state == LOAD_READY) {
        start_rendering(self, lease);
    } else if (lease->frame->state == LOAD_FAILED) {
        if (lease->frame->error.kind == ERROR_DISK)
            *disk_error = lease->frame->error;
        release(self, lease, &lease->frame->error);
    }
}

static void start_what_is_ready(Leases *self, Error *disk_error) {
    Lease *lease, *next;
    DL_FOREACH_SAFE(self->held, lease, next) {
        if (lease->state == LEASE_WAITING)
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
    for (const Lease *lease = leases->held; lease; lease = lease->next)
        ARRAY_PUSH(&list, (HeldLease){lease->terms->lease, lease->terms->ticket});
    *count = list.count;
    return list.items;
}

bool leases_are_finished(const Leases *leases) {
    const Lease *lease = leases->held;
    while (lease && lease->state == LEASE_FINISHED)
        lease = lease->next;
    return !lease;
}

Activity leases_activity(const Leases *leases, uint32_t device) {
    Activity activity = ACTIVITY_IDLE;
    for (const Lease *lease = leases->held; lease; lease = lease->next) {
        if (!lease->frame || lease->terms->device != device)
            continue;
        if (lease->state == LEASE_WORKING)
            return ACTIVITY_RENDERING;
        if (activity == ACTIVITY_IDLE)
            activity = loader_is_fetching(lease->frame) ? ACTIVITY_FETCHING : ACTIVITY_LOADING;
    }
    return activity;
}

void leases_find_working(const Leases *leases, uint32_t device, Suspect *suspect) {
    const Lease *lease = leases->held;
    while (lease && !(lease->frame && lease->terms->device == device && lease->state == LEASE_WORKING))
        lease = lease->next;
    if (lease)
        *suspect = (Suspect){lease->terms->job, lease->terms->frame};
}
