/* The pool of paths on a device, and the kernels that work it. A round fills the free slots with new paths
 * and takes every path one vertex further. Rounds are sent in batches, each ending with a read of the
 * counters. */
#pragma once

#include "worker/render/frame_data.h"
#include "worker/render/pool_size.h"
#include "worker/render/stage_profile.h"
#include "worker/render/warm_kernels.h"

/* Two rounds swap the banks twice, so a pause ends within a batch. Eight batches take a path through the
 * usual number of bounces with no word from the host. */
enum { BATCH_ROUNDS = 2, MAX_BATCHES_AHEAD = 8 };

/* The kernels for one frame. Those that it does not need are NULL. */
typedef struct Kernels {
    Kernel *kernels[KERNEL_COUNT];
    Stage stages[KERNEL_COUNT];
} Kernels;

typedef struct Batch {
    Event *end;
    uint32_t limit;
    double sent; /* clock_seconds() */
} Batch;

typedef struct Pool {
    Device *device;
    bool megakernel;
    PoolSize size;         /* its `max_paths` are those that the state buffer holds */
    uint32_t wanted_paths; /* that it would hold if no other program took the memory */
    uint64_t peak_paths;   /* the highest limit so far, over all partitions */
    StageProfile stages[STAGE_COUNT];
    WarmKernels warm;

    Batch batches[MAX_BATCHES_AHEAD];
    Progress *progress; /* at the end of each of those */
    uint64_t batches_sent, batches_seen;
    Progress seen;       /* at the end of the last that was seen */
    uint64_t batch_rays; /* that it traced */

    /* What the next launch is given. The renderer sets the frame's and the films' part of it. */
    Kernels kernels;
    Launch launch;
    Buffer *buffers[BUFFER_COUNT];
    bool many_pages;
} Pool;

/* Its size comes from the device, never from a chunk. It is smaller where memory is short. */
void pool_open(Pool *pool, Device *device, const DeviceInfo *info, bool megakernel);
void pool_close(Pool *pool);

/* A pool that memory was short for takes what has been freed since. It must hold no paths. */
void pool_take_memory(Pool *pool);
uint64_t pool_max_bytes(const Pool *pool);

/* Builds what the process has not built yet. */
bool pool_find_kernels(Pool *pool, const RenderFrame *frame, Kernels *kernels, Error *error);

/* Fewer than MAX_BATCHES_AHEAD must be unseen. */
void pool_send_batch(Pool *pool);

/* The counters after the oldest unseen batch, valid until the next is sent. NULL if the device has failed. */
const Progress *pool_await_batch(Pool *pool);

/* These three take effect behind the batches that have been sent. */
void pool_launch_on_film(Pool *pool, KernelId kernel, uint32_t film);
void pool_reset_progress(Pool *pool, uint32_t film);
void pool_discard_paths(Pool *pool); /* resets both films' progress too */
