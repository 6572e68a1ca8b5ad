/* One lease's work for Blender. The network thread makes it and may call it off; a Blender's thread does it.
 */
#pragma once

#include "common/job/job.h"
#include "worker/blender/channel.h"
#include "worker/blender/offer.h"
#include "worker/cancellation.h"
#include "worker/outcome.h"

typedef struct BlenderTask {
    atomic_int holders;
    Cancellation cancellation;
    uint64_t lease;
    Frame frame;
    const Blender *blender;
    const CyclesDevice *device;
    Hash project; /* its root */
    Hash session; /* the same for tasks that one run of Blender can do */
    uint32_t first_block, block_count;
    bool composites;
    OpenFrameMessage raw; /* where it composites; owns its ticket */
} BlenderTask;

/* The `session` that a task for this frame has. */
Hash blender_session_of(const Frame *frame, const Blender *blender);

/* NULL unless the lease is for whole rows of the frame's blocks, or for all of them where it `composites`. */
BlenderTask *blender_task_new(const LeaseMessage *terms, const Frame *frame, const Blender *blender,
                              const CyclesDevice *device, bool composites, uint64_t run);
BlenderTask *blender_task_retain(BlenderTask *task);
void blender_task_release(BlenderTask *task);

/* Asks Blender to do it. One that composites first fetches its bands, or the raw frame. */
bool blender_task_send(BlenderTask *task, Channel *channel, const FarmKey *key, Error *error);

/* The most bytes that the files of its answer may have. */
uint64_t blender_task_max_answer(const BlenderTask *task);

/* From Blender's "done", whose film it takes. NULL where that is not what was asked for. */
Outcome *blender_task_outcome(const BlenderTask *task, Answer *done, Error *error);
