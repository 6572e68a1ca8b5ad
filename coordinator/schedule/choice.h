/* Which job a device gets next: by priority, then by fair shares, with a lead for a scene that is loaded. */
#pragma once

#include "coordinator/schedule/farm_state.h"

/* NULL where no job has work for it. */
FarmJob *choose_job(const Scheduler *scheduler, const FarmDevice *device);

/* The same, leaving out the job with this id. */
FarmJob *choose_job_but(const Scheduler *scheduler, const FarmDevice *device, uint64_t excluded);
