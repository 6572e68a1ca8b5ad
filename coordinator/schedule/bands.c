#include "coordinator/schedule/bands.h"

#include <math.h>

#include "coordinator/schedule/lookahead.h"
#include "coordinator/schedule/pace.h"
#include "coordinator/schedule/placement.h"
#include "coordinator/schedule/sizing.h"

/* A band is this share of all that its device should still do. Rows differ in cost, and the smaller bands
 * that follow make up for that: Hummel, Schonberg and Flynn, "Factoring", CACM 35(8), 1992. */
#define BAND_SHARE 0.5

/* With adaptive sampling, a band is rendered with a row of pixels more on each side. */
#define ADAPTIVE_MARGIN_ROWS 2.0

/* Halving a band costs one more call and one more margin. That pays only if the band is so many times as
 * long, since a band's time is known to about a tenth. */
#define MIN_OVERHEADS_TO_HALVE 10.0

/* Cutting a frame up costs its devices about so many calls more, its compositing included. */
#define SPLIT_CALLS 4.0

/* How many times sooner work must be done elsewhere before it is begun again, since both times are estimates.
 */
#define RESTART_GAIN 1.5

/* A still that should take one device longer than this is cut up all the same, into so many bands or into
 * bands of so many calls, so that it is seen as it forms and a stop loses only a part. That costs it about
 * 3%. */
#define LONG_STILL_SECONDS 120.0
#define LONE_BANDS 8.0
#define MIN_CALLS_OF_LONE_BAND 32.0

enum {
    /* With so many frames waiting for each device, the end is too far off to plan for. */
    PLENTY_OF_FRAMES = 4,
    /* The one that it renders, and either the next or results on their way. More would only pile up on a
     * worker whose link is the limit. */
    MAX_HELD_LEASES = 3,
};

static bool has_plenty(const Scheduler *scheduler, const FarmJob *job) {
    return job->pool.waiting.total > PLENTY_OF_FRAMES * scheduler->device_count;
}

bool bands_may_queue(const Scheduler *scheduler, const FarmDevice *device) {
    return device->queue_length < MIN_QUEUE_LENGTH && pace_find(device, device->queue->job) &&
           pace_due(scheduler, device, NULL) - scheduler->now < LOOKAHEAD_SECONDS;
}

double bands_margin_blocks(const Job *job, uint32_t frame) {
    bool is_adaptive = job_frame(job, frame).settings.noise_threshold > 0;
    return is_adaptive ? frame_layout(job, frame).columns * ADAPTIVE_MARGIN_ROWS / BLOCK_SIDE : 0;
}

/* What turns a device's guessed rate into its likely rate on this job, going by those that are measured; 0
 * while none is. */
static double scale_of_guesses(const Scheduler *scheduler, const FarmJob *job) {
    double measured = 0, guessed = 0;
    FARM_DEVICES_FOREACH(scheduler, device) {
        if (pace_find(device, job)) {
            measured += pace_rate(device, job);
            guessed += device->guessed_rate;
        }
    }
    return guessed > 0 ? measured / guessed : 0;
}

/* A rate that was measured on bands tells as much about their rows as about the device, so it is only half
 * believed. Without a scale, the speeds of two devices can be compared but are no rates. */
static double speed_of(const FarmDevice *device, const FarmJob *job, double scale) {
    const Pace *pace = pace_find(device, job);
    if (!pace)
        return device->guessed_rate * (scale > 0 ? scale : 1);
    double rate = pace_rate(device, job);
    return pace->has_whole_frame ? rate : sqrt(rate * device->guessed_rate * scale);
}

static bool is_fit(const Scheduler *scheduler, const FarmJob *job, const FarmDevice *device) {
    return placement_obstacle(scheduler, job, device) == OBSTACLE_NONE;
}

/* The summed speeds of the devices that are on the job or idle, or its fair share of all if that is more. */
static double speed_of_team(const Scheduler *scheduler, const FarmJob *job, double scale) {
    double present = 0, all = 0, rivals = 0;
    FARM_DEVICES_FOREACH(scheduler, device) {
        double speed = is_fit(scheduler, job, device) ? speed_of(device, job, scale) : 0;
        present += !device->queue || device->job == job->record.id ? speed : 0;
        all += speed;
    }
    for (const FarmJob *other = scheduler->jobs; other && other->record.priority >= job->record.priority;
         other = other->next)
        rivals += other != job && other->leases;
    return fmax(present, all / (rivals + 1));
}

/* The job's work that no device has got to yet, leased or not. */
static double work_ahead(const Scheduler *scheduler, const FarmJob *job) {
    double work = (double)job->pool.unleased_work;
    for (const Lease *lease = job->leases; lease; lease = lease->job_next)
        if (lease->queued && !lease->duplicated)
            work += (double)chunk_work(lease->chunk) * (1 - pace_fraction_done(scheduler, lease));
    return work;
}

static double wanted_work_alone(const FarmJob *job, double speed, double frame_work) {
    if (job->description->frame_count > 1 || frame_work < LONG_STILL_SECONDS * speed)
        return INFINITY;
    return fmax(frame_work / LONE_BANDS, MIN_CALLS_OF_LONE_BAND * pace_call_seconds(job) * speed);
}

/* The work that the device's next chunk should have, where the next frame may be split. */
static double wanted_work(const Scheduler *scheduler, const FarmJob *job, const FarmDevice *device,
                          const OpenFrame *frame) {
    double frame_work = (double)frame->block_count * frame->samples;
    double scale = scale_of_guesses(scheduler, job), speed = speed_of(device, job, scale);
    double team = speed_of_team(scheduler, job, scale);
    if (team <= speed)
        return wanted_work_alone(job, speed, frame_work);
    double share = work_ahead(scheduler, job) * speed / team;
    double call_work = scale > 0 ? pace_call_seconds(job) * speed : 0;
    /* The margin keeps rounding from cutting up as many frames as there are like devices. */
    if (frame_work <= share * 1.01 + SPLIT_CALLS * call_work)
        return INFINITY;
    double overhead = call_work + bands_margin_blocks(job->description, frame->index) * frame->samples;
    return share < MIN_OVERHEADS_TO_HALVE * overhead ? fmax(share, overhead) : share * BAND_SHARE;
}

Chunk bands_cut(const Scheduler *scheduler, FarmJob *job, const FarmDevice *device) {
    bool plenty = has_plenty(scheduler, job);
    /* Near the end, a chunk is cut only when its device is free, so that it goes to whichever is free first.
     */
    if (device->lease_count >= MAX_HELD_LEASES || (device->queue && !(plenty && pace_find(device, job))))
        return (Chunk){0};
    Chunk chunk = work_pool_next_run(&job->pool);
    if (!plenty && job_series(job->description, chunk.frame)->may_split) {
        const OpenFrame *frame = work_pool_frame(&job->pool, chunk.frame);
        double row_work = (double)frame->layout.columns * frame->samples;
        double rows = round(wanted_work(scheduler, job, device, frame) / row_work);
        uint32_t blocks = (uint32_t)fmin(fmax(rows, 1) * frame->layout.columns, chunk.range.block_count);
        /* Bands go from the bottom up. The last are the thinnest and decide how evenly the devices end, so
         * they should be cheap, and the top of a picture is often sky or a backdrop. */
        chunk.range.first_block += chunk.range.block_count - blocks;
        chunk.range.block_count = blocks;
    }
    work_pool_claim(&job->pool, chunk);
    return chunk;
}

static double seconds_to_load(const FarmJob *job) {
    return job->load_seconds + pace_call_seconds(job);
}

bool bands_would_overtake(const Scheduler *scheduler, const Lease *lease, const FarmDevice *device) {
    const FarmJob *job = lease->job;
    double scale = scale_of_guesses(scheduler, job), speed = speed_of(device, job, scale);
    double seconds = pace_reported_seconds(lease) * speed_of(lease->device, job, scale) / speed;
    if (isnan(seconds) && scale > 0)
        seconds = (double)chunk_work(lease->chunk) / speed;
    seconds += device->job == job->record.id ? pace_call_seconds(job) : seconds_to_load(job);
    /* A result that is on its way is expected to take as long again. */
    double left = lease->queued ? pace_due(scheduler, lease->device, lease) - scheduler->now
                                : scheduler->now - lease->since;
    return left > seconds * RESTART_GAIN;
}

static bool can_be_split(const Lease *lease) {
    const Job *job = lease->job->description;
    return job_series(job, lease->chunk.frame)->may_split && !lease->contested &&
           lease->chunk.range.block_count > frame_layout(job, lease->chunk.frame).columns;
}

Lease *bands_worth_splitting(const Scheduler *scheduler, const FarmJob *job) {
    Lease *last = NULL;
    double longest = 0;
    for (Lease *lease = job->leases; lease; lease = lease->job_next) {
        double left = pace_reported_seconds(lease) * (1 - pace_fraction_done(scheduler, lease));
        if (left > longest && can_be_split(lease)) {
            longest = left;
            last = lease;
        }
    }
    if (!last)
        return NULL;
    double scale = scale_of_guesses(scheduler, job), own = speed_of(last->device, job, scale), idle = 0;
    FARM_DEVICES_FOREACH(scheduler, device) {
        if (!device->lease_count && is_fit(scheduler, job, device))
            idle += speed_of(device, job, scale);
    }
    double together = pace_reported_seconds(last) * own / (own + idle) + seconds_to_load(job) +
                      SPLIT_CALLS * pace_call_seconds(job);
    return longest > together * RESTART_GAIN ? last : NULL;
}
