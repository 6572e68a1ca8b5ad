#include "coordinator/schedule/pace.h"

#include <math.h>
#include <string.h>

#include "coordinator/schedule/lease_rules.h"

/* What is left of earlier chunks' weight after each new one, so that a rate is that of the last ten or so. */
#define PACE_MEMORY 0.9

/* The time constant of a device's busy share: several chunks, so that one late result does not swing it. */
#define BUSY_MEMORY_SECONDS 5.0

/* After the farm changes, a job's earlier rate stands in until every device has had time for two chunks. */
#define METER_SETTLING_SECONDS 2.0

/* Bounds on the times that a worker reports, which keep rates and sums finite whatever it says. */
#define MIN_REPORTED_SECONDS 1e-5
#define MAX_REPORTED_SECONDS 1e6

/* The least that a call of Blender's renderer has been seen to take. */
#define MIN_CALL_SECONDS 0.1

/* At most this share of a lease's time is put down to the call, so that a rate is never made of rounding. */
#define MAX_CALL_SHARE 0.75

/* Below this, a lease's progress says more about how it began than about how long it will take. */
#define MIN_TELLING_PROGRESS 0.01

static double clamp_reported(double seconds) {
    return fmin(fmax(seconds, 0), MAX_REPORTED_SECONDS);
}

const Pace *pace_find(const FarmDevice *device, const FarmJob *job) {
    for (size_t i = 0; i < PACES_KEPT; i++)
        if (device->paces[i].job == job->record.id)
            return &device->paces[i];
    return NULL;
}

double pace_rate(const FarmDevice *device, const FarmJob *job) {
    const Pace *pace = pace_find(device, job);
    return pace ? pace->work / pace->seconds : device->rate;
}

double pace_weight(const FarmDevice *device) {
    return fmax(device->power, device->rate);
}

static Pace *bring_to_front(FarmDevice *device, const FarmJob *job) {
    const Pace *found = pace_find(device, job);
    Pace pace = found ? *found : (Pace){.job = job->record.id};
    memmove(device->paces + 1, device->paces,
            (found ? (size_t)(found - device->paces) : PACES_KEPT - 1) * sizeof pace);
    device->paces[0] = pace;
    return device->paces;
}

void pace_begin(FarmDevice *device, double now) {
    device->front_since = device->progressed = now;
    if (now - device->last_result < BUSY_MEMORY_SECONDS)
        return;
    /* A long rest would outweigh the first seconds of work. */
    device->wall_seconds = device->busy_seconds = device->starved_seconds = 0;
    device->last_result = now;
}

static void measure_busy_share(FarmDevice *device, double now, double rendering, double preparing) {
    double interval = now - device->last_result, fade = exp(-interval / BUSY_MEMORY_SECONDS);
    /* Results that arrive in a bunch make some of these terms negative, and the sum right. */
    double starved = now - device->front_since - rendering - preparing;
    device->wall_seconds = device->wall_seconds * fade + interval;
    device->busy_seconds = device->busy_seconds * fade + rendering;
    device->starved_seconds = fmax(device->starved_seconds * fade + starved, 0);
    device->last_result = device->progressed = now;
}

static double meter_rate(const Meter *meter) {
    double span = meter->last - meter->since;
    double borrowed = meter->earlier_rate > 0 ? fmax(METER_SETTLING_SECONDS - span, 0) : 0;
    return span + borrowed > 0 ? (meter->work + meter->earlier_rate * borrowed) / (span + borrowed) : 0;
}

static void measure_job(const Scheduler *scheduler, FarmJob *job, double work, double launched) {
    Meter *meter = &job->meter;
    if (meter->epoch != scheduler->epoch)
        *meter = (Meter){scheduler->epoch, fmax(launched, meter->last), .earlier_rate = meter_rate(meter)};
    meter->work += work;
    meter->last = scheduler->now;
    if (isnan(job->sampling_since))
        job->sampling_before = job->record.totals.sampling_seconds;
    job->sampling_since = fmin(job->sampling_since, launched);
}

static void learn_fixed_costs(FarmJob *job, double call, double load) {
    /* A worker can only tell an upper bound for a call, so the least is the one to go by. */
    if (call > 0)
        job->call_seconds = job->call_seconds > 0 ? fmin(job->call_seconds, call) : call;
    if (load > 0)
        job->load_seconds = load;
}

void pace_measure(Scheduler *scheduler, const Lease *lease, const ResultMessage *result) {
    FarmDevice *device = lease->device;
    JobTotals *totals = &lease->job->record.totals;
    double work = (double)chunk_work(lease->chunk),
           seconds = fmax(clamp_reported(result->seconds), MIN_REPORTED_SECONDS);
    double loading = clamp_reported(result->load_seconds),
           compiling = clamp_reported(result->compile_seconds);

    FarmJob *job = lease->job;
    learn_fixed_costs(job, clamp_reported(result->call_seconds), loading);
    double call = fmin(job->call_seconds, seconds * MAX_CALL_SHARE);

    Pace *pace = bring_to_front(device, job);
    pace->has_whole_frame |= chunk_is_whole_frame(job->description, lease->chunk);
    pace->work = pace->work * PACE_MEMORY + work;
    pace->seconds = pace->seconds * PACE_MEMORY + seconds - call;
    pace->largest_chunk = fmax(pace->largest_chunk, work);
    totals->load_seconds = fmax(totals->load_seconds, pace->load_seconds += loading);
    totals->compile_seconds = fmax(totals->compile_seconds, pace->compile_seconds += compiling);
    device->rate = pace->work / pace->seconds;
    device->power = fmax(device->power, device->rate);
    measure_busy_share(device, scheduler->now, seconds, loading + compiling);
    measure_job(scheduler, lease->job, work, scheduler->now - clamp_reported(result->age));

    device->chunks++;
    scheduler->chunks++;
    device->paths += result->paths;
    scheduler->paths += result->paths;
    totals->paths += result->paths;
    totals->rays += result->rays;
}

double pace_call_seconds(const FarmJob *job) {
    return fmax(job->call_seconds, MIN_CALL_SECONDS);
}

/* When the device began to render the first of its queue. */
static double rendering_since(const FarmDevice *device) {
    return fmax(device->front_since, device->prepared_at);
}

double pace_reported_seconds(const Lease *lease) {
    if (!lease->queued || lease->progress < MIN_TELLING_PROGRESS)
        return NAN;
    return fmax(lease->progress_at - rendering_since(lease->device), MIN_REPORTED_SECONDS) / lease->progress;
}

static double rendering_seconds(const Lease *lease) {
    double reported = pace_reported_seconds(lease);
    return isnan(reported) ? (double)chunk_work(lease->chunk) / pace_rate(lease->device, lease->job) +
                                 lease->job->call_seconds
                           : reported;
}

/* From when it comes to the front of its queue. */
static double expected_seconds(const Lease *lease) {
    const FarmDevice *device = lease->device;
    return rendering_seconds(lease) +
           (lease->progress > 0 ? rendering_since(device) - device->front_since : 0);
}

/* Whether its length is more than a guess. */
static bool is_timed(const Lease *lease) {
    return !isnan(pace_reported_seconds(lease)) || pace_find(lease->device, lease->job);
}

double pace_fraction_done(const Scheduler *scheduler, const Lease *lease) {
    if (!lease->queued || lease != lease->device->queue || !is_timed(lease))
        return 0;
    return fmin((scheduler->now - rendering_since(lease->device)) / rendering_seconds(lease), 1);
}

double pace_lateness(const Scheduler *scheduler, const FarmDevice *device) {
    return device->queue ? scheduler->now - device->front_since - expected_seconds(device->queue) : 0;
}

double pace_due(const Scheduler *scheduler, const FarmDevice *device, const Lease *last) {
    /* A chunk that is late is expected to be as late again. */
    double due = scheduler->now + fabs(pace_lateness(scheduler, device));
    for (const Lease *lease = device->queue; lease && lease != last && lease->device_next;
         lease = lease->device_next)
        due += expected_seconds(lease->device_next);
    return due;
}

static bool has_long_leases(const Scheduler *scheduler, const FarmJob *job) {
    return scheduler->rules[job->device_kind]->is_long;
}

/* Results of long leases come too seldom to go by, so their job is judged by the leases that are running. */
typedef struct Running {
    double rate;
    double reported_work, estimated_work; /* that they have done */
    double longest_left;                  /* in seconds */
} Running;

static Running survey_running(const Scheduler *scheduler, const FarmJob *job) {
    Running running = {0};
    for (const Lease *lease = job->leases; lease; lease = lease->job_next) {
        if (!lease->rules->on_device || lease->duplicated)
            continue;
        double work = (double)chunk_work(lease->chunk);
        double fraction = lease->queued ? pace_fraction_done(scheduler, lease) : 1;
        running.reported_work += work * (lease->queued ? lease->progress : 1);
        running.estimated_work += work * fraction;
        if (lease == lease->device->queue && is_timed(lease)) {
            running.rate += work / rendering_seconds(lease);
            running.longest_left = fmax(running.longest_left, rendering_seconds(lease) * (1 - fraction));
        }
    }
    return running;
}

double scheduler_job_progress(const Scheduler *scheduler, const FarmJob *job) {
    const WorkPool *pool = &job->pool;
    if (!has_long_leases(scheduler, job))
        return work_pool_progress(pool);
    double left = fmax((double)work_pool_unreceived(pool) - survey_running(scheduler, job).reported_work, 0);
    return 1 - (left + (double)pool->failed_work) / (double)pool->total_work;
}

double scheduler_job_rate(const Scheduler *scheduler, const FarmJob *job) {
    double running = has_long_leases(scheduler, job) ? survey_running(scheduler, job).rate : 0;
    if (running > 0)
        return running * BLOCK_PIXELS;
    bool lately = job->leases || scheduler->now - job->meter.last < BUSY_MEMORY_SECONDS;
    return lately ? meter_rate(&job->meter) * BLOCK_PIXELS : 0;
}

double scheduler_time_left(const Scheduler *scheduler, const FarmJob *job) {
    double rate = scheduler_job_rate(scheduler, job) / BLOCK_PIXELS;
    if (!(rate > 0))
        return NAN;
    if (has_long_leases(scheduler, job)) {
        Running running = survey_running(scheduler, job);
        return fmax(((double)work_pool_unreceived(&job->pool) - running.estimated_work) / rate,
                    running.longest_left);
    }
    double unseen = fmin(scheduler->now - job->meter.last, METER_SETTLING_SECONDS);
    return fmax((double)job->pool.unstored_work / rate - unseen, 0);
}

double scheduler_busy_share(const Scheduler *scheduler, const FarmDevice *device) {
    double interval = scheduler->now - device->last_result, fade = exp(-interval / BUSY_MEMORY_SECONDS);
    bool rendering =
        device->queue && (device->activity == ACTIVITY_RENDERING || device->activity == ACTIVITY_IDLE);
    double busy =
        device->busy_seconds * fade +
        (rendering ? fmin(scheduler->now - device->front_since, expected_seconds(device->queue)) : 0);
    double wall = device->wall_seconds * fade + interval;
    return wall > 0 ? fmin(busy / wall, 1) : 0;
}
