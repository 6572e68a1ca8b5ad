/* Gets frames their guides for one device, ahead of the time when it renders them. A frame's learning pass is
 * queued between the batches of the frame before it, and a thread of its own then fits the guide, so neither
 * leaves the device idle.
 *
 * The result is a guided copy of the frame. The frame keeps it, so a learner learns each frame once. A
 * learner belongs to its device's thread. */
#pragma once

#include "worker/render/residency.h"

typedef struct Learner Learner;

/* `grid` is the number of paths across a pass, or 0 for the usual. The pass's memory comes out of the
 * residency's room. */
Learner *learner_new(Residency *residency, uint32_t grid);
void learner_free(Learner *learner);

/* Builds the kernels of a frame's pass. */
bool learner_prepare(Learner *learner, const RenderFrame *frame, Error *error);

/* Puts a prepared frame in line, unless it has been learnt or is in line already. */
void learner_add(Learner *learner, RenderFrame *frame);

/* Takes it out of line, if it is there. */
void learner_remove(Learner *learner, const RenderFrame *frame);

/* NULL until the frame has been learnt. The copy lives as long as the frame. */
RenderFrame *learner_result(const Learner *learner, const RenderFrame *frame);

/* How far the device has got with its other work, by any count that only grows. */
typedef struct QueuePosition {
    uint64_t sent, finished;
} QueuePosition;

/* Takes in what has ended and queues what can begin. It waits for nothing that is behind other work. */
bool learner_poll(Learner *learner, QueuePosition queue, Error *error);

/* The same, for a device that has nothing else to do: it first waits for the oldest frame's next result. */
bool learner_wait(Learner *learner, QueuePosition queue, Error *error);

/* The frames that it has learnt. */
uint64_t learner_count(const Learner *learner);
