/* What a worker is told to prepare beyond the leases that it holds. */
#pragma once

#include "coordinator/schedule/farm_state.h"

/* A device is given short chunks for this far ahead, so that their frames load while it renders. */
#define LOOKAHEAD_SECONDS 1.0

/* A frame that this lease's worker should prepare before it is leased, if there is one. */
bool scheduler_next_frame(const Scheduler *scheduler, const Lease *lease, uint32_t *frame);
