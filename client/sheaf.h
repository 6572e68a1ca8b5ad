/* Sheaf as a library: it imports scenes, plans a job, submits it to a farm, follows it and writes its frames.
 * This is its only public header. The `sheaf` command is one of its users.
 *
 *     SheafOptions *options = sheaf_options_new();
 *     sheaf_options_add_scene(options, "room.glb");
 *     bool done = sheaf_options_set(options, "samples", "256", error) &&
 *                 sheaf_options_set(options, "output", "room.png", error) &&
 *                 sheaf_render(options, NULL, NULL, NULL, error);
 *
 * The process is the caller's. The library never prints, exits, handles a signal or reads the command line.
 * It aborts only where memory, threads or descriptors have run out. It needs LC_NUMERIC to be "C", and waits
 * for the children that it starts (importers and ffmpeg), so SIGCHLD must not be ignored.
 * An OpenCL driver, which is loaded only for rendering within the process, may set signal handlers of its
 * own.
 *
 * Errors. A call that can fail takes a SheafError last, and returns false or NULL with the cause in it.
 *
 * Ownership. Each handle has a function that frees it, which also takes NULL. Strings and options are copied.
 * Any other handle that was given to make a new one must outlive it. A `char *` result is the caller's, for
 * sheaf_free; a const one belongs to its handle, and lasts until the next call that changes that.
 * Statuses are JSON text, as docs/protocol.md describes them.
 *
 * Threads. Calls block. A handle may be used by any thread, but by one at a time, and a farm counts as one
 * handle with its jobs and their plans. Other handles may be used at the same time. An observer is called on
 * the thread of the call that it was given to. Only sheaf_cancel_request and the log cross threads. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct SheafError SheafError;
typedef struct SheafCancel SheafCancel;
typedef struct SheafOptions SheafOptions;
typedef struct SheafPlan SheafPlan;
typedef struct SheafFarm SheafFarm;
typedef struct SheafJob SheafJob;
typedef struct SheafMonitor SheafMonitor;

const char *sheaf_version(void);
void sheaf_free(void *memory);

/* ---- Errors ---- */

typedef enum SheafErrorKind {
    SHEAF_ERROR_NONE,
    SHEAF_ERROR_FAILED,      /* none of the kinds below */
    SHEAF_ERROR_INPUT,       /* bad options or a bad scene: it would fail on any machine */
    SHEAF_ERROR_UNREACHABLE, /* no coordinator, or it refused the key */
    SHEAF_ERROR_CANCELLED,   /* the call, or the job that it waited for */
} SheafErrorKind;

SheafError *sheaf_error_new(void);
void sheaf_error_free(SheafError *self);

/* These have a meaning only after a call has failed. The message is one printable line. */
SheafErrorKind sheaf_error_kind(const SheafError *self);
const char *sheaf_error_message(const SheafError *self);

/* ---- Messages ---- */

typedef enum SheafLogLevel { SHEAF_LOG_INFO, SHEAF_LOG_WARNING, SHEAF_LOG_ERROR } SheafLogLevel;

/* It is called from any thread, but for one printable line at a time. It must not call the library. */
typedef void SheafLogCallback(void *context, SheafLogLevel level, const char *line);

/* A process has one log. Its lines are dropped while the callback is NULL, as it is at first. */
void sheaf_log_set_callback(SheafLogCallback *callback, void *context);

/* ---- Cancelling ----
 * A flag that makes calls fail with SHEAF_ERROR_CANCELLED, those that wait and those to come. A job on a farm
 * goes on. Wherever one is asked for, NULL stands for a flag that is never raised. */

SheafCancel *sheaf_cancel_new(void);
void sheaf_cancel_free(SheafCancel *self);

/* From any thread, an observer or a signal handler. */
void sheaf_cancel_request(SheafCancel *self);

/* Lowers the flag. No call that looks at it may be under way. */
void sheaf_cancel_reset(SheafCancel *self);

/* Sleeps that long, unless the flag is or gets raised, and then fails. With 0 it only looks. */
bool sheaf_cancel_sleep(const SheafCancel *self, double seconds, SheafError *error);

/* ---- Options ----
 * They have the names and the values of the command's options, as docs/commands.md lists them. A call reads
 * the groups that it names and ignores the rest. */

typedef enum SheafOptionGroup {
    SHEAF_OPTIONS_SHOTS = 1, /* frames, cameras and variants */
    SHEAF_OPTIONS_IMPORT,    /* how a scene's file is read, and its engine */
    SHEAF_OPTIONS_SETTINGS,  /* all else that decides the pixels */
    SHEAF_OPTIONS_OUTPUT,    /* where frames are written, and as what */
    SHEAF_OPTIONS_LOOK,      /* tone map, exposure and backdrop */
    SHEAF_OPTIONS_JOB,       /* name, priority and tags */
    SHEAF_OPTIONS_FETCH,     /* which form of a job's frames */
    SHEAF_OPTIONS_FARM,      /* its key and address */
    SHEAF_OPTIONS_DEVICES,   /* for rendering within this process */
    SHEAF_OPTIONS_END,
} SheafOptionGroup;

/* The strings are static. */
typedef struct SheafOptionInfo {
    const char *name, *help;
    const char *argument;      /* such as "WxH"; NULL for a flag, which takes "true" or "false" */
    const char *default_value; /* NULL where it has none, or the help says it */
    char letter;               /* its short form on a command line, or 0 */
    bool repeatable;           /* setting it again adds a value, where it would replace that of another */
} SheafOptionInfo;

/* Lists a group's options from index 0. False past the last. */
bool sheaf_option_info(SheafOptionGroup group, size_t index, SheafOptionInfo *info);

SheafOptions *sheaf_options_new(void);
void sheaf_options_free(SheafOptions *self);

/* An option that has been set, even to its default, overrides what a scene's file says on its subject.
 * After a failure the options are as they were. */
bool sheaf_options_set(SheafOptions *self, const char *name, const char *value, SheafError *error);
bool sheaf_options_is_set(const SheafOptions *self, const char *name);

/* A scene's file, or "@FILE" for a list of them. */
void sheaf_options_add_scene(SheafOptions *self, const char *path);

/* Whether there is an "output", and the OUTPUT and FETCH options agree with it. It looks at no file. */
bool sheaf_options_check_output(const SheafOptions *self, SheafError *error);

/* ---- Importing and planning ---- */

/* Imports a scene with the IMPORT options, and says what it holds, as the JSON of `sheaf info`. */
char *sheaf_scene_describe(const char *path, const SheafOptions *options, SheafError *error);

/* Imports the scenes and settles what is to be rendered, from the SHOTS, IMPORT, SETTINGS, LOOK and JOB
 * options. Where there is an "output", it checks that the frames can be written there. Of several scenes, one
 * that cannot be used is logged and left out, and the job will end as failed. An animated .blend may go on
 * being exported, in a Blender that the plan keeps, after this has returned. */
SheafPlan *sheaf_plan_new(const SheafOptions *options, const SheafCancel *cancel, SheafError *error);
void sheaf_plan_free(SheafPlan *self);

uint32_t sheaf_plan_frame_count(const SheafPlan *self);
size_t sheaf_plan_scene_count(const SheafPlan *self); /* with those that were left out */
size_t sheaf_plan_left_out_count(const SheafPlan *self);

/* ---- Progress ---- */

/* Any callback may be NULL, and so may the observer. A callback may use the monitor that it is given, until
 * it returns, but no other handle of the call. */
typedef struct SheafObserver {
    void *context;
    double interval; /* the least seconds between calls of `sent`, and of `progress`; 0 for one second */

    /* While the scenes' files go to the farm: the bytes so far. */
    void (*sent)(void *context, uint64_t bytes);
    /* While the job is followed. The monitor has its status. */
    void (*progress)(void *context, SheafMonitor *monitor);
    /* Once, when the job has ended in any way and its frames have been fetched, before movies are made. */
    void (*ended)(void *context, SheafMonitor *monitor);
    /* A frame's file is in place, in any order; or the movie that begins with that frame. */
    void (*delivered)(void *context, uint32_t frame_index, const char *path);
    /* Once, while the job is followed: the farm has all of it. Only one of sheaf_farm_begin_submit may not.
     */
    void (*stored)(void *context, uint64_t job_id);
} SheafObserver;

/* ---- Farms ---- */

/* How long calls bear with a coordinator that does not answer. */
typedef enum SheafPatience {
    SHEAF_PATIENCE_SHORT, /* not at all before it has first answered, and ten seconds later on */
    SHEAF_PATIENCE_LONG,  /* ten seconds at first, and ten minutes later on, which outlasts a reboot */
} SheafPatience;

/* The farm of the FARM options. This only reads its key: the first call that needs the farm connects.
 * `cancel` holds for every call on the farm, its jobs and its monitors. */
SheafFarm *sheaf_farm_open(const SheafOptions *options, SheafPatience patience, const SheafCancel *cancel,
                           SheafError *error);

/* A farm within this process, on the devices of the DEVICES options, with no open port. It keeps its kernels
 * and scenes warm from job to job. Closing it deletes its jobs. It renders with the local Blender where
 * "engine" is cycles or eevee, and else with Sheaf's engine, and refuses a job that needs another. */
SheafFarm *sheaf_farm_start(const SheafOptions *options, const SheafCancel *cancel, SheafError *error);

void sheaf_farm_close(SheafFarm *self);

/* HOST:PORT, or NULL for a farm within this process. */
const char *sheaf_farm_address(const SheafFarm *self);

char *sheaf_farm_status(SheafFarm *self, SheafError *error);

/* A worker that is drained finishes what it holds and takes no more. */
bool sheaf_farm_drain(SheafFarm *self, const char *worker, bool drained, SheafError *error);

/* Sends what the farm lacks of the plan's files, and makes a new job of it. Its first frames render while
 * the files of later ones are sent. It returns once the farm has them all; a failure takes the job back.
 * A job that was begun during its export stays instead, with the frames that it has. If it was interrupted,
 * a plan of the same options and files takes it up again. */
SheafJob *sheaf_farm_submit(SheafFarm *self, SheafPlan *plan, const SheafObserver *observer,
                            SheafError *error);

/* The same, but it returns as soon as there is a job. Follow that to its end with sheaf_job_wait or
 * sheaf_job_deliver, which send the rest meanwhile. */
SheafJob *sheaf_farm_begin_submit(SheafFarm *self, SheafPlan *plan, const SheafObserver *observer,
                                  SheafError *error);

/* By its id, or "last" for this user's latest. */
SheafJob *sheaf_farm_find_job(SheafFarm *self, const char *id, SheafError *error);

/* ---- Jobs ---- */

typedef enum SheafAction {
    SHEAF_ACTION_PAUSE,
    SHEAF_ACTION_RESUME,
    SHEAF_ACTION_CANCEL,
    SHEAF_ACTION_RETRY,
    SHEAF_ACTION_REMOVE,
    SHEAF_ACTION_PRIORITY, /* to `value` */
    SHEAF_ACTION_REFINE,   /* to `value` samples in all */
} SheafAction;

/* Floats, top row first, with the channels of a pixel side by side. */
typedef struct SheafImage {
    uint32_t width, height, channels;
    float *pixels;
} SheafImage;

/* The job stays on its farm. */
void sheaf_job_free(SheafJob *self);

uint64_t sheaf_job_id(const SheafJob *self);
char *sheaf_job_status(SheafJob *self, SheafError *error);
char *sheaf_job_events(SheafJob *self, SheafError *error); /* the JSON of `sheaf logs` */
bool sheaf_job_steer(SheafJob *self, SheafAction action, uint32_t value, SheafError *error);

/* Follows the job to its end, through any restart of the coordinator. It fails with SHEAF_ERROR_FAILED for a
 * job that fails or is removed, and with SHEAF_ERROR_CANCELLED for one that is cancelled. */
bool sheaf_job_wait(SheafJob *self, const SheafObserver *observer, SheafError *error);

/* The same, and writes each frame as it finishes, by the OUTPUT, LOOK and FETCH options. With "partial" it
 * does not wait. `options` may be NULL for a job that was submitted here: those of its plan then hold. */
bool sheaf_job_deliver(SheafJob *self, const SheafOptions *options, const SheafObserver *observer,
                       SheafError *error);

/* After one of those two: whether it saw the job to its end, good or bad, so that there is nothing to come
 * back for; and the status that it saw last, or NULL. */
bool sheaf_job_has_ended(const SheafJob *self);
const char *sheaf_job_last_status(const SheafJob *self);

/* A finished frame, as linear premultiplied RGBA and then the channels of its AOVs. Frames count from 0
 * through the job. Free the pixels with sheaf_free. */
bool sheaf_job_read_frame(SheafJob *self, uint32_t frame_index, SheafImage *image, SheafError *error);

/* ---- Monitors ----
 * A view of a farm or of one job, for a screen. It has a connection of its own. While the coordinator is away
 * a refresh returns within a second or so, and succeeds: the monitor keeps what it had, and has a trouble. */

typedef struct SheafPreview {
    SheafImage image; /* RGBA as a screen shows it: through the job's look, sRGB, not premultiplied */
    bool opaque;      /* no frame has a transparent world, so an alpha of 0 means no samples yet */
} SheafPreview;

/* `job` may be NULL. */
SheafMonitor *sheaf_monitor_new(const SheafFarm *farm, const SheafJob *job);
void sheaf_monitor_free(SheafMonitor *self);

/* Refreshes fail once the coordinator has been away this long. It is 0 at first, and may be INFINITY. */
void sheaf_monitor_set_patience(SheafMonitor *self, double seconds);

/* Waits up to `seconds` for the job to change its state or to end a frame. */
bool sheaf_monitor_refresh_job(SheafMonitor *self, double seconds, SheafError *error);

/* It may be called often: the larger the farm, the less often it really asks. */
bool sheaf_monitor_refresh_farm(SheafMonitor *self, SheafError *error);

/* Of the frame that the job is at, shrunk to `max_side` pixels at most. */
bool sheaf_monitor_refresh_preview(SheafMonitor *self, uint32_t max_side, SheafError *error);

const SheafFarm *sheaf_monitor_farm(const SheafMonitor *self);
bool sheaf_monitor_job_has_ended(const SheafMonitor *self);

/* Each of these is NULL while there is none. */
const char *sheaf_monitor_job_status(const SheafMonitor *self);
const char *sheaf_monitor_farm_status(const SheafMonitor *self);
const SheafPreview *sheaf_monitor_preview(const SheafMonitor *self);
const char *sheaf_monitor_trouble(const SheafMonitor *self);

/* Logs a line for each of the job's scenes, or runs of frames, that failed. */
void sheaf_monitor_log_failures(const SheafMonitor *self);

/* ---- Rendering here ---- */

/* All of `sheaf render`: plans, renders on a farm within this process, and writes the frames. What has been
 * rendered outlives a failure, a cancellation or a kill, and the same call goes on from there.
 * Unless `status` is NULL, it gets the status of a job that has ended, good or bad, and else NULL. */
bool sheaf_render(const SheafOptions *options, const SheafCancel *cancel, const SheafObserver *observer,
                  char **status, SheafError *error);

#ifdef __cplusplus
}
#endif
