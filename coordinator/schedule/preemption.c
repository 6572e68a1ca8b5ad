#include "coordinator/schedule/preemption.h"

#include <math.h>

#include "coordinator/schedule/choice.h"
#include "coordinator/schedule/lease_rules.h"
#include "coordinator/schedule/leases.h"
#include "coordinator/schedule/pace.h"

/* Stopping Blender takes about so long, so a lease that ends sooner is left to end. */
#define STOPPING_SECONDS 2.0

void preempt_queued(Scheduler *scheduler, FarmDevice *device) {
    const FarmJob *job = device->queue_length > 1 ? choose_job(scheduler, device) : NULL;
    for (Lease *lease = job ? device->queue->device_next : NULL, *next; lease; lease = next) {
        next = lease->device_next;
        if (lease->job->record.priority < job->record.priority)
            lease_revoke(scheduler, lease);
    }
}

/* A job always gets one device. It gets another only while it has longer to go than that one would lose, so a
 * short job does not undo an hour's work on the whole farm. */
static bool is_worth_stopping(const Scheduler *scheduler, const FarmDevice *device) {
    const Lease *lease = device->queue;
    if (!lease || !lease->rules->is_long || lease->job->record.priority >= scheduler->jobs->record.priority ||
        pace_due(scheduler, device, lease) - scheduler->now < STOPPING_SECONDS)
        return false;
    const FarmJob *job = choose_job(scheduler, device);
    if (!job || job->record.priority <= lease->job->record.priority || !job->pool.unleased_work)
        return false;
    return !job->leases || scheduler->now - device->front_since < scheduler_time_left(scheduler, job);
}

FarmDevice *preempt_running(Scheduler *scheduler) {
    Lease *latest = NULL;
    FARM_DEVICES_FOREACH(scheduler, device) {
        if ((!latest || device->front_since > latest->device->front_since) &&
            is_worth_stopping(scheduler, device))
            latest = device->queue;
    }
    if (!latest)
        return NULL;
    FarmDevice *device = latest->device;
    preempt_queued(scheduler, device);
    lease_revoke(scheduler, latest);
    return device;
}
