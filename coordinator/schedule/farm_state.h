/* What the scheduler knows. Others may read these; only the modules of this folder change them.
 * Rates are in the work pool's units a second, and times are whatever clock the scheduler is handed. */
#pragma once

#include "common/base/log.h"
#include "common/net/message.h"
#include "coordinator/schedule/work_pool.h"

/* The longest time between two ticks: a small part of a chunk, so that nothing waits long to be noticed. */
#define TICK_SECONDS 0.05

typedef struct FarmJob FarmJob;
typedef struct FarmWorker FarmWorker;
typedef struct FarmDevice FarmDevice;
typedef struct LeaseRules LeaseRules;

enum {
    PACES_KEPT = 4,   /* a device seldom alternates between more jobs; one more is only measured again */
    SCENES_KEPT = 4,  /* a guess at how many scenes a worker still has in memory */
    FAULTS_KEPT = 64, /* many times the witnesses that it takes to blame a job */
};

/* Fair shares look back about this far, so that nobody waits long for what they had earlier. */
#define USAGE_HALF_LIFE_SECONDS 30.0

/* A result that is stored only once all of it has come. */
typedef struct Gathered {
    size_t camera_size;
    uint8_t camera[CAMERA_MAX_SIZE];
    float pixels[];
} Gathered;

typedef struct Lease {
    uint64_t id;
    LeaseKind kind;
    const LeaseRules *rules; /* of its kind */
    FarmJob *job;
    FarmWorker *worker;
    FarmDevice *device; /* only for a kind that runs on a device */
    Chunk chunk;
    uint64_t size, received;                       /* bytes of its result */
    double since;                                  /* when it was granted, or its result began to arrive */
    uint64_t attachment_size, attachment_checksum; /* as its result announced them */
    double charge, charged_at;                     /* what its job has paid for it, and when */
    double progress, progress_at; /* of a long one, from 0 to 1, as its worker last reported it */
    bool begun;                   /* its result has been announced, or some of it has come */
    bool queued;                  /* at its device: none of its result has come */
    bool contested;               /* another lease may cover some of its blocks */
    bool duplicated;              /* a later one covers all that is missing of them */
    Gathered *gathered;           /* freed with the lease */
    struct Lease *device_prev, *device_next, *job_prev, *job_next;
    UT_hash_handle hh; /* among its worker's */
} Lease;

/* A device had no room for one of a job's scenes, or its Blender crashed on it. It is not given the job
 * meanwhile. */
typedef struct Refusal {
    FarmJob *job;
    FarmDevice *device;
    Run frames;   /* the scene's */
    double until; /* INFINITY where waiting cannot help */
    uint32_t tries;
    ReleaseCause cause; /* of the last */
    char *text;
    struct Refusal *prev, *next; /* among its device's, the latest first */
    UT_hash_handle hh;           /* among its job's, by device */
} Refusal;

/* How fast a device renders one job. */
typedef struct Pace {
    uint64_t job;
    double work, seconds; /* sums in which older chunks fade */
    double largest_chunk;
    bool has_whole_frame; /* among its chunks */
    double load_seconds, compile_seconds;
} Pace;

typedef struct FarmBlender {
    char version[BLENDER_VERSION_SIZE];
    bool cycles, eevee, scripts;
} FarmBlender;

struct FarmDevice {
    FarmWorker *worker;
    uint32_t index;
    Name name;
    bool gpu;
    uint64_t memory;
    bool runs_kernels; /* Sheaf's own */
    ARRAY(FarmBlender) blenders;
    double guessed_rate; /* from its kind and size alone */

    Lease *queue;
    uint32_t queue_length;
    uint32_t lease_count; /* also those whose results are on their way */
    uint64_t leased_bytes;
    double front_since;     /* when it turned to the first of its queue */
    double prepared_at;     /* when it last said that it was fetching, loading or compiling */
    Pace paces[PACES_KEPT]; /* the latest first */
    double rate;            /* on its latest job; a guess at first */
    double power;           /* its best rate, by which its time is valued; 0 until it is measured */
    Hash scene;             /* of its latest lease */
    uint64_t job;           /* likewise */

    Activity activity;
    uint64_t loading_lease; /* the first of its queue when it last said that it was fetching or loading */
    uint64_t steps, chunks, paths;
    uint64_t dry_until; /* while `chunks` is less, it has lately been idle although it had leases */
    double progressed, last_result;
    double busy_seconds, starved_seconds, wall_seconds; /* fading sums, up to its last result */

    double aside_until;
    uint32_t strikes; /* faults since its last good result */
    char *error;
    uint64_t faulted_job;   /* of its last fault, until it has rendered some of that scene; else 0 */
    uint32_t faulted_scene; /* the first frame of that series */
    Refusal *refusals;
};

/* How a worker stands with one kind of lease. */
typedef struct WorkerKind {
    bool offered;
    uint32_t leases;   /* that it holds */
    double not_before; /* after a failure; devices have `aside_until` instead */
} WorkerKind;

struct FarmWorker {
    uint64_t run;
    Name name, renderer;
    ARRAY(Name) tags;
    WorkerKind kinds[LEASE_KIND_COUNT];
    bool drained;
    char *unavailable; /* NULL while it takes work */
    FarmDevice *devices;
    uint32_t device_count;
    Lease *leases;            /* by id */
    Hash scenes[SCENES_KEPT]; /* that it has had leases for, the latest first */
    void *context;            /* the scheduler's owner's */
    FarmWorker *prev, *next;
};

typedef struct Submitter {
    Name name;
    double usage;
    FarmJob *jobs; /* in the scheduler's order */
    UT_hash_handle hh;
} Submitter;

typedef struct JobTotals {
    uint64_t paths, rays, result_bytes;
    double load_seconds, compile_seconds, sampling_seconds;
} JobTotals;

/* All of a job's state that is stored, besides its frames. A plain value. */
typedef struct JobRecord {
    uint64_t id;
    JobState state;
    uint32_t priority, samples, crashes;
    Name renderer;
    Error failure; /* why it failed */
    JobTotals totals;
    /* The scheduler leaves these alone. */
    double submitted, ended; /* Unix times */
    uint64_t end_order;      /* counts up as jobs end; 0 until then */
} JobRecord;

typedef struct SceneFailure {
    Run frames;
    char *reason;
} SceneFailure;

typedef struct Fault {
    Chunk chunk;
    uint64_t run;
} Fault;

/* Measures a job's rate since the farm last changed. */
typedef struct Meter {
    uint64_t epoch;
    double since, last, work, earlier_rate;
} Meter;

struct FarmJob {
    JobRecord record;
    Job *description;
    size_t assets_stored; /* so many of its first assets have reached the farm */
    WorkPool pool;
    ARRAY(SceneFailure) failures;
    char *halted;  /* why its results cannot be written, so that it gets no lease; or NULL */
    void *context; /* the scheduler's owner's */

    Submitter *submitter; /* NULL unless the job is queued or running, and so in the scheduler's list */
    FarmJob *prev, *next, *own_prev, *own_next; /* there, and in its submitter's */
    LeaseKind device_kind;                      /* of the leases that devices get */
    Lease *leases;
    uint32_t host_leases;          /* those among them that run on no device */
    double usage;                  /* the farm's time that it has had, fading */
    double capacity, cpu_capacity; /* the summed rates of the devices that could take it */
    double capacity_until;
    Lease *straggler; /* the lease that is due last */
    double straggler_found;

    ARRAY(Fault) faults;
    uint32_t host_faults;   /* of leases that run on no device, since the last good result of one */
    uint32_t trial_results; /* that it must give, one worker at a time, after a crash */
    uint64_t trial_run;     /* the worker that it is being tried on */
    bool trial_for_hang;
    uint64_t memory_floor; /* devices with no more than this have found `large_frames` too large */
    Run large_frames;
    Refusal *refusals;
    char *too_large, *lost_asset; /* the words of whoever met the cause, or NULL */

    double load_seconds, call_seconds; /* of long leases; 0 until they are reported */
    double sampling_since, sampling_before;
    Meter meter;
};

/* How the scheduler acts on the world. None of these may call it back. */
typedef struct SchedulerHooks {
    void *context;
    void (*grant)(void *context, const Lease *lease);
    void (*revoke)(void *context, const Lease *lease);
    /* Its state or priority has changed, or some of its frames have ended. */
    void (*changed)(void *context, FarmJob *job);
    /* What is stored of these frames' unfinished passes is of no more use. */
    void (*discard)(void *context, FarmJob *job, Run frames);
    /* The job has one more failure, or with NULL none any more. */
    void (*failure)(void *context, FarmJob *job, const SceneFailure *failure);
    /* `worker` may be NULL. */
    void (*note)(void *context, FarmJob *job, LogLevel level, const FarmWorker *worker, const char *text);
} SchedulerHooks;

typedef struct Scheduler {
    SchedulerHooks hooks;
    const LeaseRules *const *rules; /* by kind */
    bool closed;                    /* no other worker can come */
    double now, last_tick;
    bool dirty;         /* a tick would hand out work */
    bool outranking;    /* a job may outrank leases that devices have not begun */
    double held_until;  /* no lease is granted before this */
    const char *halted; /* why none is granted at all, or NULL; the owner sets it */

    FarmJob *jobs; /* by priority, then by age */
    Submitter *submitters;
    FarmWorker *workers;
    Names drained;
    uint32_t device_count;
    double total_rate, total_power;
    uint64_t epoch; /* moves when jobs' shares of the farm do */
    uint32_t epoch_devices;

    uint64_t next_lease, lease_count;
    uint64_t leased_bytes, backlog_bytes; /* on their way here; here, and on their way into a frame's file */
    uint64_t gathered_bytes;              /* in leases' `gathered` */
    double throttled;                     /* when the budget for those last held a lease back */
    uint64_t paths, chunks, adopted, duplicated;
} Scheduler;

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FARM_DEVICES_FOREACH(scheduler, device)                                                           \
    for (const FarmWorker *owner_ = (scheduler)->workers; owner_; owner_ = owner_->next)                  \
        for (const FarmDevice *device = owner_->devices; device < owner_->devices + owner_->device_count; \
             device++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Why something waits or has failed, in words for a user. It has room for an Error and a worker's name. */
typedef struct Reason {
    char text[768];
} Reason;

Reason reason_format(const char *format, ...) PRINTF_LIKE(1);

/* The text, which may be NULL, cut to fit and made printable. */
Name name_of(const char *text);

/* Replaces a string that may be NULL with a copy of one that may be NULL. */
void replace_text(char **place, const char *text);

/* The scheduler's owner makes and frees jobs. This takes the description. */
FarmJob *farm_job_new(const JobRecord *record, Job *description);
void farm_job_free(FarmJob *job);

/* A new job has all of its assets. This holds back the frames that need more than the first `count`. */
void farm_job_set_assets_stored(FarmJob *job, size_t count);

Run farm_job_frames(const FarmJob *job);
void farm_job_forget_failures(FarmJob *job);

/* Adds a line to the job's log, through the `note` hook. `worker` may be NULL. */
void farm_job_log(Scheduler *scheduler, FarmJob *job, LogLevel level, const FarmWorker *worker,
                  const char *format, ...) PRINTF_LIKE(5);

/* NULL unless the worker holds a lease with this id. */
Lease *farm_worker_lease(const FarmWorker *worker, uint64_t id);
