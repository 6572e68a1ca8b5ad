/* Makes frames ready, each once for all devices, and keeps those that may be wanted again.
 *
 * Call it from the network thread only; no call waits. Frames are begun in the order asked for, on a pool of
 * threads: different scenes side by side, and once a scene is loaded, a few of its frames.
 * Frames with the same description are the same frame, whatever their job. A frame that nobody wants any
 * more is given up half-way. Each root is a scene of its own, but scenes that are kept share what they have
 * in common with those that follow (common/base/memo.h). */
#pragma once

#include "common/job/job.h"
#include "common/net/farm_key.h"
#include "worker/asset_cache.h"
#include "worker/device_set.h"
#include "worker/render/frame.h"

typedef struct Loader Loader;

typedef enum FrameState { LOAD_WAITING, LOAD_READY, LOAD_FAILED } FrameState;

typedef struct LoadedFrame {
    FrameState state;
    RenderFrame *frame;  /* once ready */
    double load_seconds; /* whoever reports it sets it to 0 */
    Error error;         /* once failed; once ready, a warning or nothing, which whoever reports it clears */
    bool lacks_asset;    /* it failed because the coordinator has no good copy of `asset` */
    Hash asset;
} LoadedFrame;

typedef struct LoaderCounters {
    uint64_t scenes_loaded, frames_built, bytes_downloaded;
} LoaderCounters;

Loader *loader_new(AssetCache *cache, const FarmKey *key, const DeviceSet *devices);

/* Release every frame first. False, with its threads still running, if they are busy past `deadline`. */
bool loader_free(Loader *loader, double deadline);

/* `description` is the encoded form of `frame`. The job and the index are what a crash is put down to. */
LoadedFrame *loader_acquire(Loader *loader, Bytes description, const Frame *frame, uint64_t job,
                            uint32_t index);
void loader_release(LoadedFrame *frame);

/* Whether the frame's scene is being downloaded just now. */
bool loader_is_fetching(const LoadedFrame *frame);

/* Readable when loader_update has something to do. */
int loader_descriptor(const Loader *loader);

/* Takes in what its threads have finished and starts what waits. The state of a frame changes only here.
 * Call it several times a second. */
void loader_update(Loader *loader);

/* Frees every scene and frame that is not in use. */
void loader_clear(Loader *loader);

/* While this is so, a load waits for memory, and idle devices should give up the scenes that they hold. */
bool loader_is_short_of_memory(const Loader *loader);

LoaderCounters loader_counters(const Loader *loader);
