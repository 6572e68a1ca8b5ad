/* Gives back room on the coordinator's disk. In a closed farm it serves the request which says that frames
 * have been delivered, and deletes their files. */
#pragma once

#include "coordinator/serve/router.h"

typedef struct Reclaimer Reclaimer;

Reclaimer *reclaimer_new(Router *router, const Scheduler *scheduler, JobTable *jobs, Tasks *tasks,
                         Records *records, Spools *spools);
void reclaimer_free(Reclaimer *self);

/* Drops what can be spared: the unfinished frames of cancelled jobs, and the last delivered frame. */
void reclaimer_make_room(Reclaimer *self);
