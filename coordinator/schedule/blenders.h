/* Which of the farm's Blenders a job can use. A job is bound to one full version, its `renderer`, since even
 * a patch release may change pixels, which would show as a seam or as flicker. One that Blender only
 * composites has Sheaf's renderer there, and takes any patch release. */
#pragma once

#include "coordinator/schedule/placement.h"

/* As LeaseRules.fit, .bind, .explain and .blender. */
Obstacle blenders_fit(const FarmDevice *device, const FarmJob *job);
void blenders_bind(const Scheduler *scheduler, FarmJob *job, const FarmWorker *worker);
Reason blenders_explain(const Scheduler *scheduler, const FarmJob *job);
const char *blenders_version(const Lease *lease);

/* What the workers lack for a job of this engine, these needs and these tags; empty if one could take it. */
Reason blenders_lack(const Scheduler *scheduler, Engine engine, BlenderNeeds needs, const Names *tags);
