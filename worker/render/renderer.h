/* Renders chunks on one device. It belongs to one thread, which pushes chunks and calls renderer_step in a
 * loop. Keep the next chunk pushed before the current one ends: their paths then share the pool, and the
 * device never waits. A new frame is learnt while the one before it renders. Chunks finish in the order that
 * they were pushed. */
#pragma once

#include "common/job/film_layout.h"
#include "worker/device/discovery.h"
#include "worker/render/frame.h"
#include "worker/render/memory_use.h"
#include "worker/render/stage_profile.h"

typedef struct Renderer Renderer;

typedef struct RendererOptions {
    bool megakernel;        /* one kernel over the same stages, for comparison */
    bool profile;           /* time every launch, which costs a little speed */
    bool precise_maths;     /* slower, for a device that renders wrongly with the fast maths */
    uint32_t learning_grid; /* paths across a learning pass, for simulators; 0 for the usual */
    bool recheck;           /* known_answer_check ignores what the cache remembers */
} RendererOptions;

typedef struct ChunkResult {
    uint64_t id;
    const float *pixels; /* as film_layout.h describes; valid until the next call on the renderer */
    uint64_t paths, rays;
    double started; /* clock_seconds() at its first launch, less any time that the device spent only on
                       learning its frame */
    double seconds; /* device time that it took; time shared with another chunk counts once */
} ChunkResult;

typedef enum RenderStep {
    RENDER_IDLE,     /* no chunk is left */
    RENDER_WORKING,  /* the device has made progress */
    RENDER_FINISHED, /* the oldest chunk is in `result` */
    RENDER_FAILED,   /* free the renderer; its chunks are lost */
} RenderStep;

/* Totals since the renderer was made. */
typedef struct RendererCounters {
    double compile_seconds;
    uint64_t pool_size;               /* the most paths that it has let be in flight */
    uint64_t frames_learnt;           /* each took one learning pass */
    uint64_t refilled_chunks;         /* began while the chunk before still had paths in the pool */
    uint64_t overlapped_reads;        /* films read back while the other film was filling */
    uint64_t film_bytes_copied;       /* 0 on a device that shares the host's memory */
    uint64_t scene_bytes_uploaded;    /* likewise */
    FrameMemory memory;               /* no total: that of the latest frame */
    uint64_t path_bytes;              /* that the pool may take */
    StageProfile stages[STAGE_COUNT]; /* with `profile` only */
} RendererCounters;

/* Names the pixels that this build renders: only workers that agree on it may share a job. */
const char *renderer_version(void);

Renderer *renderer_new(const DeviceInfo *device, const RendererOptions *options, Error *error);

/* Gives the device's memory back; the context and the programs stay in the process's cache. */
void renderer_free(Renderer *renderer);

/* Checks that the frame fits (ERROR_TOO_LARGE says how much it needs) and compiles what it needs, which can
 * take a minute the first time and is quick after that. Call it before pushing a chunk of the frame. A
 * failure leaves the renderer and its chunks as they were. */
bool renderer_prepare(Renderer *renderer, const RenderFrame *frame, Error *error);

/* The range is within the frame's film and film_layout.h's limits. The renderer retains the frame. */
void renderer_push(Renderer *renderer, uint64_t id, RenderFrame *frame, ChunkRange range);

/* Forgets a chunk, begun or not. It will give no result. */
void renderer_drop(Renderer *renderer, uint64_t id);

/* Whether the next step will find the kernels for a frame that has just been learnt. What was learnt decides
 * which those are, so that step may compile, like renderer_prepare. */
bool renderer_may_compile(const Renderer *renderer);

/* Keeps the device fed and waits for its next sign of life, usually some milliseconds. A call that does not
 * return means a hung driver. */
RenderStep renderer_step(Renderer *renderer, ChunkResult *result, Error *error);

RendererCounters renderer_counters(const Renderer *renderer);
