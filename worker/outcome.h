/* What became of a lease's work. The thread that did it posts this to the network thread. */
#pragma once

#include "common/net/message.h"
#include "common/scene/camera_record.h"

typedef ARRAY(Error) Warnings;

typedef struct Outcome {
    Error error;          /* of kind ERROR_NONE where there is a result; ERROR_CANCELLED blames nothing */
    ResultMessage result; /* `lease` is always set */
    CameraRecord camera;  /* that `result` points to */
    float *pixels;        /* what `result.pixels` points to */
    uint32_t channels;    /* as connection_send_result takes it */
    double started;       /* clock_seconds() */
    Bytes attachment;     /* its own, which `result` announces; or empty */
    Warnings warnings;    /* for the job's log */
    bool crashed;         /* the error is that a program died or hung, and no fault of the device's */
    bool lacks_asset;     /* it is that the coordinator has no good copy of `asset` */
    Hash asset;
} Outcome;

static inline Outcome *outcome_of_failure(uint64_t lease, const Error *error) {
    Outcome *outcome = NEW(Outcome);
    outcome->result.lease = lease;
    outcome->error = *error;
    return outcome;
}

/* Takes `pixels`. */
static inline Outcome *outcome_of_pixels(uint64_t lease, float *pixels, size_t size, uint32_t channels) {
    Outcome *outcome = NEW(Outcome);
    outcome->result = (ResultMessage){.lease = lease, .pixels = {(const uint8_t *)pixels, size}};
    outcome->pixels = pixels;
    outcome->channels = channels;
    return outcome;
}

static inline void outcome_free(Outcome *outcome) {
    if (!outcome)
        return;
    free(outcome->pixels);
    free((void *)outcome->attachment.data);
    free(outcome->warnings.items);
    free(outcome);
}
