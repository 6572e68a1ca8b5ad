/* The state of the coordinator's loop, and what the files that serve it share. All of it belongs to the
 * loop's thread. docs/reliability.md gives the order of writes. */
#pragma once

#include <inttypes.h>
#include <pthread.h>
#include <string.h>
#include <sys/param.h>
#include <utlist.h>

#include "coordinator/pixels/preview.h"
#include "coordinator/port/sessions.h"
#include "coordinator/serve/json_writer.h"
#include "coordinator/serve/lanes.h"
#include "coordinator/store/job_rows.h"

enum { ENDED_JOBS_SHOWN = 20 };

typedef struct Spool Spool;
typedef struct Easel Easel;

typedef struct FrameDescription {
    uint32_t frame, samples;
    uint8_t *bytes;
    size_t size;
} FrameDescription;

/* A job in memory: one that has not ended, or is among the last that did, or was asked for lately. */
typedef struct JobEntry {
    uint64_t id;
    FarmJob *job;
    Hash token;
    uint64_t revision;
    unsigned references;  /* by tasks and requests, so it stays until its rows are on disk */
    unsigned tasks_stuck; /* at a write that keeps failing; meanwhile the job is halted */
    double last_used, last_previewed;
    bool removed, folder_is_synced;
    Spool *spools; /* by frame */
    Run spare;     /* a delivered frame whose file is still there, or none */
    Easel *easel;  /* NULL unless someone looks at an unfinished frame */

    FrameDescription leased, next; /* as in its latest lease */

    Hash doubted_asset; /* that a worker could not get */
    bool checking_asset;
    double asset_found_sound;

    struct JobEntry *ended_prev, *ended_next; /* by when they ended, the latest last */
    UT_hash_handle hh;
} JobEntry;

/* A message that is owed an answer. */
typedef struct Request {
    Session *session;
    Message *message;
    JobEntry *job; /* the one that it names */
    Hash token;    /* that this job must have; all zeros for any */
    unsigned references;
    bool answered;
    double deadline; /* of a follower */
    struct Request *prev, *next;
} Request;

typedef struct Totals {
    uint64_t commits, frames, result_bytes, asset_bytes_received, asset_bytes_sent;
} Totals;

struct Coordinator {
    char *folder, *dashboard;
    uint64_t asset_limit;
    int lock;
    double started;
    FarmKeys keys;
    bool replacing_key;
    Sessions sessions;
    Scheduler scheduler;
    Totals totals;

    Lanes *lanes;
    Mailbox *returns;
    unsigned tasks_out;
    Task *retries;
    double next_retry, next_reclaim, next_housekeeping, next_asset_sweep, tick_cost;
    Error trouble; /* why the store cannot commit */
    bool stopping;

    JobEntry *jobs, *ended;
    uint64_t last_revision, last_end_order, last_spool;
    Spool *holding; /* those that hold results back, the oldest first */
    Request *followers;
    uint8_t unpacked[PIECE_SIZE]; /* the piece of a result that is being taken */

    /* Other threads use these. */
    int stop; /* an eventfd */
    Mailbox *asks, *answers;
    pthread_mutex_t ask_lock;
    bool asks_closed;
};

/* Most of them answer, now or from a task. */
typedef void Handler(Coordinator *self, Request *request);

/* tasks.c */

/* The task takes a reference to the request, and to the job or else the request's. Both may be NULL. */
void task_start(Coordinator *self, Task *task, Lane lane, const TaskType *type, Request *request,
                JobEntry *job);

/* From its `done`: the task goes on, elsewhere. */
void task_continue(Coordinator *self, Task *task, Lane lane, const TaskType *type);

/* From its `done`: the task goes on as if it were of this type, and had failed once with its error. */
void task_retry_as(Coordinator *self, Task *task, const TaskType *type);

void tasks_take_back(Coordinator *self, double seconds);

/* Tries again what has failed, and halts the scheduler while the store is stuck. */
void tasks_tend(Coordinator *self);

/* Takes the path. */
void remove_file_later(Coordinator *self, char *path);

/* requests.c */

/* Takes the message. */
void requests_take(Coordinator *self, Session *session, Message *message);
Request *request_retain(Request *request);
void request_release(Coordinator *self, Request *request);
void answer(Coordinator *self, Request *request, Message *message);
void answer_failure(Coordinator *self, Request *request, ErrorKind kind, const char *format, ...)
    PRINTF_LIKE(4);

/* Always the same for one session, so that its reads are answered in order. */
Lane request_read_lane(const Request *request);

/* Answers DONE once all that has been posted to the store is on disk. */
void answer_when_stored(Coordinator *self, Request *request);

/* jobs.c */

/* NULL unless it is in memory. */
JobEntry *jobs_find(Coordinator *self, uint64_t id);

/* Empties `stored`. */
JobEntry *jobs_enter(Coordinator *self, StoredJob *stored);

/* Calls the handler with `request->job` set, once that job is in memory. */
void jobs_with(Coordinator *self, Request *request, uint64_t id, Handler *handler);

JobEntry *job_retain(JobEntry *entry);
void job_release(Coordinator *self, JobEntry *entry);
void jobs_evict_idle(Coordinator *self);
void jobs_free_all(Coordinator *self);
Handler serve_control, serve_find_job, serve_find_last, serve_describe;

/* records.c: the scheduler's hooks that lead to rows. */

double unix_time(void);
void records_changed(void *coordinator, FarmJob *job);
void records_failure(void *coordinator, FarmJob *job, const SceneFailure *failure);
void records_note(void *coordinator, FarmJob *job, LogLevel level, const FarmWorker *worker,
                  const char *text);
void records_add_event(Coordinator *self, JobEntry *entry, Event event);

/* The frame's file is damaged. */
void records_lose_frame(Coordinator *self, JobEntry *entry, uint32_t frame);

/* The frames prove to have so many samples. */
void records_restore_frames(Coordinator *self, JobEntry *entry, Run frames, uint32_t samples, bool denoised);

/* room.c */

Handler serve_delivered;

/* In bytes: all of a frame's passes; its file; and the files of the job's that come after that one. */
uint64_t room_for_spool(const FrameParts *parts);
uint64_t room_for_file(const FrameParts *parts);
uint64_t room_for_later_files(const Coordinator *self, const JobEntry *entry, const FrameParts *parts);

/* Drops what can be spared: the unfinished frames of cancelled jobs, and the last delivered frame. */
void room_reclaim(Coordinator *self);

/* assets.c */

Handler serve_offer, serve_submit, serve_upload, serve_read_asset;

/* A worker could not get this asset for the lease, which is freed. */
void assets_doubt(Coordinator *self, Lease *lease, const ReleaseMessage *release);
void assets_sweep_later(Coordinator *self);

/* workers.c */

Handler serve_join, serve_report, serve_release, serve_warning, serve_drain, serve_replace_key;
void workers_grant(void *coordinator, const Lease *lease);
void workers_revoke(void *coordinator, const Lease *lease);

/* Takes the workers of sessions that have ended out of the scheduler. */
void workers_reap(Coordinator *self);

/* Whether the ticket is that of a denoising lease on the frame, which the run still holds. */
bool workers_may_read(Coordinator *self, uint64_t run, Bytes ticket, uint64_t job, uint32_t frame);

/* results.c */

Handler serve_result;

/* spools.c */

void spools_restore(Coordinator *self, JobEntry *entry, StoredSpool *stored);

/* Takes blocks that the work pool has marked as received, and their frame's camera. */
void spools_add(Coordinator *self, JobEntry *entry, Chunk chunk, const uint8_t *pixels, Bytes camera);

/* Acknowledges the lease once all that has been added to its frame is on disk. */
void spools_acknowledge(Coordinator *self, JobEntry *entry, uint32_t frame, Session *session, uint64_t lease);

/* Writes what has been held for long enough. */
void spools_tend(Coordinator *self);
void spools_discard(void *coordinator, FarmJob *job, Run frames);

/* Frees them, and leaves the disk alone. */
void spools_forget(Coordinator *self, JobEntry *entry);

/* What is on disk of a frame. The extents are borrowed, and later ones only ever follow them, for as long as
 * `*edition` stays the same. */
FrameParts spools_parts(const JobEntry *entry, uint32_t frame, uint64_t *edition);

/* frames.c */

Handler serve_open_frame, serve_read_frame, serve_read_camera;

/* The frames that have a final picture: those that are done and, once the job has ended, those that were done
 * before a refinement. Clear the set. */
RunSet frames_fetchable(const JobEntry *entry);

/* Which file holds the frame in that form, if it has been rendered that far. */
bool frames_find(const JobEntry *entry, uint32_t frame, FrameForm form, FrameName *name);

/* previews.c */

Handler serve_preview;
uint32_t previews_current_frame(const JobEntry *entry);
void previews_put_away(JobEntry *entry);

/* status.c */

Handler serve_status, serve_follow, serve_logs;

/* Answers those whose job has changed, or whose time is up. */
void followers_tend(Coordinator *self);

/* status_json.c */

void status_of_job(JsonWriter *json, const Coordinator *self, const JobEntry *entry, bool in_detail);
void status_of_farm(JsonWriter *json, const Coordinator *self);
