/* The real scheduler on a virtual clock, with made-up devices, a network and a disk around it.
 *
 * Devices render their leases in order. Messages take `latency` each way, and results share one link, first
 * come, first served. A result is stored `commit_seconds` after it arrives, and a frame is assembled at
 * `assembly_rate`. The coordinator's own processor time is not modelled: the load generator measures that. */
#pragma once

#include "coordinator/schedule/scheduler.h"

typedef struct SimulatedLease {
    uint64_t id, job;
    Hash scene;
    Chunk chunk;
    double paths, paths_left, seconds, load_seconds, call_seconds;
} SimulatedLease;

/* A worker with one device. Change the first group at any time. */
typedef struct SimulatedWorker {
    double rate;         /* paths a second; 0 hangs it */
    double load_seconds; /* whenever it turns to another scene */
    double call_seconds; /* for each lease, before its first path */
    double hidden_share; /* of a chunk's time, spent on a busy host and not counted as the device's */
    ReleaseCause fault;  /* unless this is RELEASE_RETURNED, it gives every lease back with it */
    uint64_t faulty_job; /* or, unless this is 0, only that job's */

    FarmWorker *worker; /* NULL once it has left */
    ARRAY(SimulatedLease) queue;
    Hash scene;
    double loading_left, busy_seconds;
    uint64_t steps;
    unsigned scene_loads;
} SimulatedWorker;

typedef struct SimulatedEvent SimulatedEvent;

typedef struct Simulation {
    double latency, link_rate, commit_seconds, assembly_rate; /* rates in bytes a second */
    double (*cost)(
        double place); /* of a path, against 1, by its block's place in the frame, 0 to 1; may be NULL */

    Scheduler scheduler;
    ARRAY(SimulatedWorker *) workers;
    ARRAY(FarmJob *) jobs;
    SimulatedEvent *outward, *inward, *storing, *assembling;
    double link_free, next_report;
    double result_bytes;
} Simulation;

/* With 1 ms of latency, a 10 Gb/s link and a fast disk. */
Simulation *simulation_new(void);
void simulation_free(Simulation *simulation);

typedef struct WorkerPlan {
    double rate;
    const char *name, *tag, *renderer; /* may be NULL */
    uint64_t memory;
    BlenderOffer blenders[2]; /* those that have a version */
    bool blender_only;
} WorkerPlan;

SimulatedWorker *simulation_join(Simulation *simulation, WorkerPlan plan);
void simulation_leave(Simulation *simulation, SimulatedWorker *worker);

typedef struct JobPlan {
    uint32_t width, height, samples, frames; /* 0 for 1920, 1080, 1024 and 1 */
    uint32_t priority;
    const char *submitter, *scene, *tag; /* may be NULL */
    Engine engine;                       /* Sheaf's, unless it is one of Blender's */
    BlenderNeeds blender;
    bool may_split, needs_finishing;
    double noise_threshold;
} JobPlan;

FarmJob *simulation_submit(Simulation *simulation, JobPlan plan);

void simulation_run(Simulation *simulation, double seconds);

/* Gives the seconds until the job ended; INFINITY if it had not after `limit`. */
double simulation_finish(Simulation *simulation, const FarmJob *job, double limit);

double job_paths(const FarmJob *job);
