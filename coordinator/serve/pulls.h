/* Fetches the results that workers have announced and hold. Each goes through these steps:
 *
 *   its attachment, if it has one:  room on the disk is taken, and pieces are asked for as earlier ones are
 *                                   written; then the file is checked, synced and renamed
 *   its pixels:                     once there is memory to gather them in, they come as any result does
 *
 * A pull ends by itself when its lease goes, and deletes what it has written. */
#pragma once

#include "coordinator/serve/grants.h"
#include "coordinator/serve/result_sink.h"
#include "coordinator/serve/router.h"

typedef struct Pulls Pulls;

/* `sink` is borrowed. */
Pulls *pulls_new(Router *router, Grants *grants, const ResultSink *sink);

/* Every worker must have left, and no task be out. */
void pulls_free(Pulls *self);

/* For a lease whose result has just been announced. */
void pulls_begin(Pulls *self, Lease *lease);

/* All of the lease's pixels have come, so its attachment is its kind's from now on. */
void pulls_end(Pulls *self, const Lease *lease);

/* Ends the pulls whose leases have gone, and asks for pixels where there is memory for them now. */
void pulls_tend(Pulls *self);
