/* Finds the lease that holds a job back, so that a faster device can render the same blocks. */
#pragma once

#include "coordinator/schedule/farm_state.h"

/* The part of a straggler's chunk that this device would finish well before it; else no blocks. Where there
 * is one, the straggler is `job->straggler`. */
Chunk straggler_part_for(const Scheduler *scheduler, FarmJob *job, const FarmDevice *device);
