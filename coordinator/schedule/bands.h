/* Cuts the work of a job whose leases are long: each is one call of another program, which costs the same
 * however little it renders. A chunk is a whole frame, or a band of whole rows of blocks. docs/scaling.md
 * gives the rules. */
#pragma once

#include "coordinator/schedule/farm_state.h"

/* As LeaseRules.cut. */
Chunk bands_cut(const Scheduler *scheduler, FarmJob *job, const FarmDevice *device);

/* What Blender renders around a band and throws away, in blocks. */
double bands_margin_blocks(const Job *job, uint32_t frame);

/* Whether the device may be given anything, of any job, behind a long lease. */
bool bands_may_queue(const Scheduler *scheduler, const FarmDevice *device);

/* Whether an idle device would be done with all of this lease's chunk well before its holder. */
bool bands_would_overtake(const Scheduler *scheduler, const Lease *lease, const FarmDevice *device);

/* A lease that the idle devices and its holder would finish well sooner together, though they begin afresh;
 * or NULL. */
Lease *bands_worth_splitting(const Scheduler *scheduler, const FarmJob *job);
