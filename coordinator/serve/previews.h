/* Serves previews. A job that is being watched has one canvas, for one of its unfinished frames, so that each
 * preview reads only the results that have come since the last. */
#pragma once

#include "coordinator/serve/router.h"

typedef struct Previews Previews;

Previews *previews_new(Router *router, const Scheduler *scheduler, Tasks *tasks, const Spools *spools);
void previews_free(Previews *self);

/* Frees the canvases that nobody has looked at lately. */
void previews_tend(Previews *self);

/* The frame that FRAME_CURRENT stands for. */
uint32_t previews_current_frame(const Spools *spools, const JobEntry *entry);
