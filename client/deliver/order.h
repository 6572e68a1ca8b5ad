/* Which job's frames are to be written, and how. */
#pragma once

#include "client/deliver/output.h"
#include "client/sheaf.h"
#include "common/net/farm_key.h"

/* What these point to must outlast the writing. */
typedef struct DeliveryOrder {
    const FarmKey *key;
    const SheafCancel *cancel;
    uint64_t id;
    const Job *job;
    Hash token;
    const OutputOptions *output;
    bool raw;       /* as rendered, though the job denoises */
    bool overwrite; /* even files that are these very frames */
    /* For `sheaf render`: names its renderer and devices. Its farm frees each frame that has been written, so
     * the files are the only copy. NULL for a farm that keeps its frames. */
    const Hash *local_renderer;
} DeliveryOrder;

/* What a finished frame has. */
static inline uint32_t frame_samples(const DeliveryOrder *order, uint32_t index) {
    return series_samples(order->job, job_series(order->job, index));
}
