/* The thread that runs Blender for one device, or for the host. It does its tasks in order, and posts an
 * Outcome for each that is not called off. It keeps one Blender between them, until a task needs another
 * scene or none has come for a minute. Call it from the network thread; only freeing it waits. But for adding
 * a task, NULL stands for a thread that does nothing. */
#pragma once

#include "common/base/mailbox.h"
#include "worker/asset_cache.h"
#include "worker/blender/task.h"
#include "worker/device/discovery.h"

typedef struct BlenderThread BlenderThread;

/* All of it is borrowed. */
typedef struct BlenderThreadContext {
    const FarmKey *key;
    AssetCache *cache;
    const char *cache_folder;
    Mailbox *outcomes;
} BlenderThreadContext;

typedef struct BlenderStatus {
    uint64_t lease; /* that it works on, or 0 */
    Activity activity;
    double progress;
    uint64_t starts, chunks, blocks, bytes_downloaded;
    double busy_seconds;
} BlenderStatus;

/* `device` is NULL for the host. */
BlenderThread *blender_thread_new(const DeviceInfo *device, const BlenderThreadContext *context);

/* Call its tasks off first. False, with nothing freed, if it runs past `deadline`. */
bool blender_thread_free(BlenderThread *thread, double deadline);

/* Retains the task. */
void blender_thread_add(BlenderThread *thread, BlenderTask *task);

/* Whether it has nothing to do, and has not been told to vacate since a task of that session. */
bool blender_thread_is_idle_in(const BlenderThread *thread, const Hash *session);

/* Ends its Blender, after the tasks that it has. True once that is done, and until it is given another. */
bool blender_thread_vacate(BlenderThread *thread);

BlenderStatus blender_thread_status(BlenderThread *thread);
