/* One Blender with one project loaded, from laying out the files to its end. It belongs to one thread, and
 * its calls wait. After any failure it can only be closed. ERROR_FAILED is a crash, unless the fetcher lacks
 * an asset. */
#pragma once

#include "worker/blender/task.h"
#include "worker/device/discovery.h"
#include "worker/fetcher.h"

typedef struct Session Session;

/* Where sessions run, and who hears of them. All of it is borrowed. */
typedef struct SessionHost {
    const DeviceInfo *device; /* NULL for the host, which composites */
    const char *cache_folder;
    const FarmKey *key;
    Supervisor supervisor;
    /* Takes the supervisor's context. `fraction` is of the task that is being rendered. */
    void (*tell)(void *context, Activity activity, double fraction);
} SessionHost;

/* Returns once Blender has loaded the task's scene. */
Session *session_open(const SessionHost *host, const BlenderTask *task, Fetcher *fetcher, Error *error);

/* Returns once its processes and its folder are gone. NULL is allowed. */
void session_close(Session *session);

/* Whether it has the task's scene and settings. */
bool session_fits(const Session *session, const BlenderTask *task);

/* Between tasks: whether Blender has ended meanwhile. */
bool session_is_lost(Session *session);

/* One task at a time: send it, and then wait for its "done". Clear that whatever comes of it. */
bool session_send(Session *session, BlenderTask *task, Error *error);
bool session_wait(Session *session, const BlenderTask *task, Answer *done, Error *error);

/* Moves the warnings that it has not yet passed on into an outcome. */
void session_pass_on_warnings(Session *session, Outcome *outcome);
