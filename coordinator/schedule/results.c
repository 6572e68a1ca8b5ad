#include "coordinator/schedule/results.h"

#include <math.h>

#include "coordinator/schedule/dispatch.h"
#include "coordinator/schedule/faults.h"
#include "coordinator/schedule/lease_rules.h"
#include "coordinator/schedule/leases.h"
#include "coordinator/schedule/pace.h"
#include "coordinator/schedule/refusals.h"

void scheduler_result_begins(Scheduler *scheduler, Lease *lease, const ResultMessage *result) {
    FarmJob *job = lease->job;
    FarmDevice *device = lease->device;
    job->record.crashes = 0;
    if (job->trial_results && !--job->trial_results)
        scheduler->dirty = true;
    job->record.totals.result_bytes += lease->size;
    lease->since = scheduler->now;
    lease->begun = true;
    lease->attachment_size = result->attachment_size;
    lease->attachment_checksum = result->attachment_checksum;
    if (!lease->rules->on_device)
        return;
    pace_measure(scheduler, lease, result);
    /* It cannot have taken much longer than the device has had it, whatever the worker says. */
    lease_leave_queue(scheduler, lease,
                      fmin(fmax(result->seconds, 0), scheduler->now - device->front_since + 1));
    dispatch_to_device(scheduler, device);
}

void scheduler_result_ends(Scheduler *scheduler, Lease *lease) {
    FarmJob *job = lease->job;
    FarmDevice *device = lease->device;
    Chunk chunk = lease->chunk;
    bool contested = lease->contested, on_device = lease->rules->on_device;
    lease_free(scheduler, lease);
    for (Lease *other = contested ? job->leases : NULL, *next; other; other = next) {
        next = other->job_next;
        if (other->queued && chunks_overlap(other->chunk, chunk) &&
            !work_pool_missing_part(&job->pool, other->chunk, (ChunkLimit){0}).range.block_count)
            lease_revoke(scheduler, other);
    }
    if (!on_device) {
        job->host_faults = 0;
        scheduler->dirty = true;
        return;
    }
    device->strikes = 0;
    refusals_disprove(job, device, chunk.frame);
    if (faults_met_at(device, job, chunk.frame))
        device->faulted_job = 0;
    dispatch_to_device(scheduler, device);
}
