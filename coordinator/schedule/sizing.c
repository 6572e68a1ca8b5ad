#include "coordinator/schedule/sizing.h"

#include <math.h>

#include "coordinator/schedule/pace.h"
#include "coordinator/schedule/placement.h"

/* At a rate that was not measured on this job, so that a guess ten times too high costs one usual chunk. */
#define FIRST_CHUNK_SECONDS 0.1

/* Over the largest chunk that the device has finished, so that the third has its full length. */
#define CHUNK_GROWTH 4.0

/* In a job that is not short, so that a fifth of it predicts the rest. */
#define MIN_CHUNKS 500.0

/* A job's capacity takes a walk over every device, so it is kept for a few ticks. */
#define CAPACITY_SECONDS 0.25

/* CPUs with less than this share of a job's capacity keep out of so many of its last seconds. */
#define NEGLIGIBLE_CPU_SHARE 0.03
#define GPU_ONLY_SECONDS 5.0

/* A job this short is over before anyone needs its time left, so its chunks need be no fair sample. */
#define BRIEF_JOB_SECONDS 5.0

/* Each device's part of what is left is cut into so many chunks, so that all finish together. */
#define TAIL_CHUNKS 3.0

/* A shorter load is over before loading another job's scene would pay. */
#define SLOW_LOAD_SECONDS 10.0

double sizing_capacity(const Scheduler *scheduler, FarmJob *job) {
    if (scheduler->now < job->capacity_until)
        return job->capacity;
    job->capacity = job->cpu_capacity = 0;
    for (const FarmWorker *worker = scheduler->workers; worker; worker = worker->next) {
        for (const FarmDevice *device = worker->devices; device < worker->devices + worker->device_count;
             device++) {
            double rate =
                placement_obstacle(scheduler, job, device) == OBSTACLE_NONE ? pace_rate(device, job) : 0;
            job->capacity += rate;
            job->cpu_capacity += device->gpu ? 0 : rate;
        }
    }
    job->capacity_until = scheduler->now + CAPACITY_SECONDS;
    return job->capacity;
}

double sizing_seconds_unleased(const Scheduler *scheduler, FarmJob *job, const FarmDevice *device) {
    return (double)job->pool.unleased_work / fmax(sizing_capacity(scheduler, job), pace_rate(device, job));
}

bool sizing_has_work_for(const Scheduler *scheduler, FarmJob *job, const FarmDevice *device) {
    return job->pool.unleased_work &&
           (device->gpu || sizing_seconds_unleased(scheduler, job, device) > GPU_ONLY_SECONDS ||
            job->cpu_capacity >= NEGLIGIBLE_CPU_SHARE * job->capacity);
}

double sizing_byte_allowance(const Scheduler *scheduler, const FarmDevice *device) {
    return BYTE_BUDGET / 2 *
           (1.0 / scheduler->device_count + device->rate / fmax(scheduler->total_rate, device->rate));
}

ChunkLimit sizing_chunk_limit(const Scheduler *scheduler, const FarmJob *job, const FarmDevice *device,
                              double seconds) {
    const Pace *pace = pace_find(device, job);
    double rate = pace_rate(device, job);
    double max_work = pace ? fmax(pace->largest_chunk * CHUNK_GROWTH, rate * FIRST_CHUNK_SECONDS)
                           : rate * FIRST_CHUNK_SECONDS;
    max_work = fmin(max_work, fmax((double)job->pool.total_work / MIN_CHUNKS, rate * FIRST_CHUNK_SECONDS));
    return (ChunkLimit){.work = fmin(rate * seconds, max_work),
                        .bytes = sizing_byte_allowance(scheduler, device) / (MIN_QUEUE_LENGTH + 1)};
}

bool sizing_waits_for_slow_load(const Scheduler *scheduler, const FarmDevice *device) {
    return device->queue && device->queue->id == device->loading_lease &&
           scheduler->now - device->front_since > SLOW_LOAD_SECONDS;
}

Chunk sizing_cut(const Scheduler *scheduler, FarmJob *job, const FarmDevice *device) {
    if (sizing_waits_for_slow_load(scheduler, device))
        return work_pool_take(&job->pool, sizing_chunk_limit(scheduler, job, device, CHUNK_SECONDS));
    double left = sizing_seconds_unleased(scheduler, job, device);
    if (device->queue_length >= MIN_QUEUE_LENGTH &&
        pace_due(scheduler, device, NULL) - scheduler->now >= left / 2)
        return (Chunk){0};
    double seconds = fmin(fmax(left / TAIL_CHUNKS, MIN_CHUNK_SECONDS), CHUNK_SECONDS);
    ChunkLimit limit = sizing_chunk_limit(scheduler, job, device, seconds);
    limit.in_order = (double)job->pool.total_work < BRIEF_JOB_SECONDS * sizing_capacity(scheduler, job);
    return work_pool_take(&job->pool, limit);
}
