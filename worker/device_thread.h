/* The thread that owns one device's renderer. It takes chunks whose frames are built, keeps the renderer fed,
 * and posts an Outcome for each chunk that is not dropped. No call here waits for the device.
 *
 * Before any chunk, the device must pass worker/render/known_answer.h. One that fails hands every chunk back.
 */
#pragma once

#include "common/base/mailbox.h"
#include "worker/render/renderer.h"

typedef struct DeviceThread DeviceThread;

typedef struct DeviceChunk {
    uint64_t lease, job;
    uint32_t frame_index, channels;
    RenderFrame *frame;
    ChunkRange range;
} DeviceChunk;

typedef enum DevicePhase {
    PHASE_IDLE,
    PHASE_PREPARING, /* in a call that may compile */
    PHASE_RENDERING,
} DevicePhase;

typedef struct DeviceStatus {
    DevicePhase phase;
    double phase_began; /* clock_seconds() */
    uint64_t steps;     /* grows with every return from the driver */
    uint64_t chunks, blocks;
    double busy_seconds;
    bool has_renderer;
    Error unfit; /* why it renders nothing, where it has failed the known answer; else of kind ERROR_NONE */
    RendererCounters counters; /* of its latest renderer */
} DeviceStatus;

DeviceThread *device_thread_new(const DeviceInfo *device, const RendererOptions *options, Mailbox *outcomes);

/* Drops all its chunks. False, with nothing freed, if the driver keeps it past `deadline`. */
bool device_thread_free(DeviceThread *thread, double deadline);

/* Retains the frame. */
void device_thread_render(DeviceThread *thread, const DeviceChunk *chunk);
void device_thread_drop(DeviceThread *thread, uint64_t lease);

/* Makes the renderer ahead of the first chunk. */
void device_thread_open(DeviceThread *thread);

/* Drops all its chunks and gives the device's memory back. */
void device_thread_close(DeviceThread *thread);

/* The same, and a GPU's context goes too, for another program's sake. True once that is done, and until the
 * thread is next given a chunk or opened. */
bool device_thread_vacate(DeviceThread *thread);

DeviceStatus device_thread_status(DeviceThread *thread);
