#include "coordinator/schedule/scheduler.h"

#include <math.h>

/* Jobs' rates are measured afresh once this share of the devices has come or gone. Fewer would hardly change
 * the time left. */
#define EPOCH_DEVICE_SHARE 0.1

void scheduler_init(Scheduler *scheduler, const SchedulerHooks *hooks, const LeaseRules *const *rules,
                    uint64_t first_lease) {
    *scheduler = (Scheduler){
        .hooks = *hooks, .rules = rules, .next_lease = first_lease, .epoch = 1, .throttled = -INFINITY};
}

void scheduler_destroy(Scheduler *scheduler) {
    free(scheduler->drained.items);
}

static void sum_rates(Scheduler *scheduler) {
    uint32_t active = 0;
    scheduler->total_rate = scheduler->total_power = 0;
    for (const FarmWorker *worker = scheduler->workers; worker; worker = worker->next) {
        for (uint32_t i = 0; i < worker->device_count && !worker->drained && !worker->unavailable; i++) {
            scheduler->total_rate += worker->devices[i].rate;
            scheduler->total_power += pace_weight(&worker->devices[i]);
            active++;
        }
    }
    if (fabs((double)active - scheduler->epoch_devices) > EPOCH_DEVICE_SHARE * scheduler->epoch_devices) {
        scheduler->epoch++;
        scheduler->epoch_devices = active;
    }
}

static void fade_usage(Scheduler *scheduler) {
    double fade = exp2((scheduler->last_tick - scheduler->now) / USAGE_HALF_LIFE_SECONDS);
    for (FarmJob *job = scheduler->jobs; job; job = job->next)
        job->usage *= fade;
    for (Submitter *submitter = scheduler->submitters; submitter; submitter = submitter->hh.next)
        submitter->usage *= fade;
}

void scheduler_tick(Scheduler *scheduler) {
    sum_rates(scheduler);
    fade_usage(scheduler);
    leases_charge_long(scheduler, scheduler->now - scheduler->last_tick);
    faults_look_for_trouble(scheduler);
    dispatch_all(scheduler);
    scheduler->last_tick = scheduler->now;
    scheduler->dirty = false;
}
