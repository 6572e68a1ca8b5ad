/* Where a job may run. */
#pragma once

#include "coordinator/schedule/farm_state.h"
#include "coordinator/schedule/obstacle.h"

/* The kind of lease by which devices render the job. */
LeaseKind placement_device_kind(const Scheduler *scheduler, const FarmJob *job);

bool placement_has_tag(const FarmWorker *worker, const Name *tag);
bool placement_has_tags(const FarmWorker *worker, const Names *tags);

/* Whether the worker offers the kind, and some device of its fits the job by that kind's rules. It does not
 * look at tags. */
bool placement_fits(const Scheduler *scheduler, const FarmJob *job, const FarmWorker *worker, LeaseKind kind);

/* The same, and whether it has the job's tags. */
bool placement_allows(const Scheduler *scheduler, const FarmJob *job, const FarmWorker *worker,
                      LeaseKind kind);

/* False while the job waits for an asset or for the disk, or is on trial with another worker. */
bool placement_is_open_to(const FarmJob *job, const FarmWorker *worker);

Obstacle placement_obstacle(const Scheduler *scheduler, const FarmJob *job, const FarmDevice *device);

/* A job is not begun while it will need a lease on a host that no worker could take. This gives that kind's
 * rules then, and again once nothing else is left to do. Otherwise it gives NULL. */
const LeaseRules *placement_missing_kind(const Scheduler *scheduler, const FarmJob *job);

/* The device that comes nearest to taking the job, or NULL in an empty farm. */
const FarmDevice *placement_nearest(const Scheduler *scheduler, const FarmJob *job, Obstacle *obstacle);
