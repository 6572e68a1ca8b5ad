/* What the arrival of a result means for its device and its job. It comes in these steps:
 *
 *   scheduler_result_begins, with its announcement or first piece: the device has moved on, and gets more
 * work each piece goes to its kind's `take_piece` scheduler_result_ends: the lease is freed, and any
 * duplicate that it has beaten is revoked */
#pragma once

#include "coordinator/schedule/farm_state.h"

void scheduler_result_begins(Scheduler *scheduler, Lease *lease, const ResultMessage *result);
void scheduler_result_ends(Scheduler *scheduler, Lease *lease);
