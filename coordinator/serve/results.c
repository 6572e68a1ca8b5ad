#include "coordinator/serve/results.h"

#include <string.h>

#include "common/job/attachment.h"
#include "common/net/packing.h"
#include "coordinator/serve/pulls.h"

/* A few vectors of any width, and no more than the smallest block has. */
enum { FLOATS_AT_ONCE = 64 };

#define WRONG_SHAPE "it returned a result of the wrong shape"

struct Results {
    Grants *grants;
    ResultSink sink;
    Pulls *pulls;
    uint64_t bytes;
    uint8_t unpacked[PIECE_SIZE]; /* the piece that is being taken */
};

static uint32_t count_not_finite(const uint8_t *bytes, size_t count) {
    const uint32_t exponent = 0x7F800000;
    uint32_t found = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t bits;
        memcpy(&bits, bytes + i * sizeof bits, sizeof bits);
        found += (bits & exponent) == exponent;
    }
    return found;
}

/* In steps of a fixed length, which the compiler vectorises. */
static bool are_finite(Bytes pixels) {
    size_t count = pixels.size / sizeof(float), at = 0, found = 0;
    for (; at + FLOATS_AT_ONCE <= count; at += FLOATS_AT_ONCE)
        found += count_not_finite(pixels.data + at * sizeof(float), FLOATS_AT_ONCE);
    return !found && !count_not_finite(pixels.data + at * sizeof(float), count - at);
}

static bool is_good_announcement(const Lease *lease, const ResultMessage *result) {
    return lease->rules->is_long && !lease->begun && result->size == lease->size &&
           result->attachment_size <= ATTACHMENT_MAX_SIZE;
}

/* The pixels of a result that was announced may come only once they have been pulled. */
static bool is_in_turn(const Lease *lease, const ResultMessage *result) {
    if (result->offset)
        return result->offset == lease->received;
    return !lease->received && (lease->begun ? lease->gathered != NULL : !result->attachment_size);
}

/* NULL for a good piece. */
static const char *fault_of(const Lease *lease, const ResultMessage *result, size_t unit) {
    size_t size = result->pixels.size;
    if (result->held)
        return is_good_announcement(lease, result) ? NULL : WRONG_SHAPE;
    if (result->size != lease->size || !is_in_turn(lease, result) || !size || size % unit ||
        size > PIECE_SIZE || size > lease->size - lease->received || result->camera.size > CAMERA_MAX_SIZE)
        return WRONG_SHAPE;
    return are_finite(result->pixels) ? NULL : "it returned pixels that are NaN or infinite";
}

static void take_piece(Results *self, Lease *lease, const ResultMessage *piece) {
    Scheduler *scheduler = self->sink.scheduler;
    if (!lease->begun)
        scheduler_result_begins(scheduler, lease, piece);
    if (piece->held) {
        pulls_begin(self->pulls, lease);
        return;
    }
    lease->rules->take_piece(&self->sink, lease, piece);
    self->bytes += piece->pixels.size;
    lease->received += piece->pixels.size;
    if (lease->received < lease->size)
        return;
    if (lease->rules->is_long)
        pulls_end(self->pulls, lease);
    lease->rules->take_whole(&self->sink, lease);
    scheduler_result_ends(scheduler, lease);
}

static void serve_result(void *service, Request *request) {
    Results *self = service;
    ResultMessage piece = request->message->result;
    Lease *lease = farm_worker_lease(request->session->worker, piece.lease);
    if (!lease) {
        if (!piece.offset)
            sessions_send(request->sessions, request->session,
                          &(Message){MESSAGE_REVOKE, .revoke = {piece.lease}});
        return;
    }
    size_t unit = lease->rules->piece_unit(lease);
    if (lease->rules->may_be_packed && piece.packed.size) {
        uint32_t channels = (uint32_t)(unit / block_size(1));
        piece.pixels = (Bytes){self->unpacked,
                               packing_unpack(piece.packed, channels, self->unpacked, sizeof self->unpacked)};
    }
    const char *fault = fault_of(lease, &piece, unit);
    if (fault) {
        grants_revoke(self->grants, lease);
        scheduler_release(self->sink.scheduler, lease, RELEASE_DEVICE, fault);
    } else {
        take_piece(self, lease, &piece);
    }
}

uint64_t results_bytes(const Results *self) {
    return self->bytes;
}

Results *results_new(Router *router, Grants *grants, ResultSink sink) {
    static const Route ROUTES[] = {
        {MESSAGE_RESULT, serve_result, .after_join = true},
    };
    Results *self = NEW(Results);
    self->grants = grants;
    self->sink = sink;
    self->pulls = pulls_new(router, grants, &self->sink);
    router_add(router, ROUTES, COUNT_OF(ROUTES), self);
    return self;
}

void results_tend(Results *self) {
    pulls_tend(self->pulls);
}

void results_free(Results *self) {
    pulls_free(self->pulls);
    free(self);
}
