/* Where a job may run. */
#pragma once

#include "coordinator/schedule/farm_state.h"

/* What keeps a job from a device, from the most lasting cause to the least. */
typedef enum Obstacle {
    OBSTACLE_TAGS,
    OBSTACLE_KIND,     /* the worker does not offer the job's kind of lease */
    OBSTACLE_RENDERER, /* it does, but not in the version that the job is bound to */
    OBSTACLE_TOO_LARGE,
    OBSTACLE_DRAINED,
    OBSTACLE_UNAVAILABLE,
    OBSTACLE_SET_ASIDE,
    OBSTACLE_NO_ROOM,
    OBSTACLE_NONE,
} Obstacle;

/* The kind of lease by which devices render the job. */
LeaseKind placement_device_kind(const Scheduler *scheduler, const FarmJob *job);

bool placement_has_tag(const FarmWorker *worker, const Name *tag);

/* Whether the worker offers the kind and fits the job by that kind's rules. It does not look at tags. */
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
