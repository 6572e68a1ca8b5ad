/* Serves frames on their way out. Opening one checks the whole file; reading it is by the checksum that
 * opening gave, so no state is kept in between, and a transfer goes on across a restart. */
#pragma once

#include "coordinator/serve/grants.h"
#include "coordinator/serve/router.h"

typedef struct Frames Frames;

Frames *frames_new(Router *router, const char *folder, Tasks *tasks, Records *records, Spools *spools,
                   JobLoader *loader, Grants *grants);
void frames_free(Frames *self);

/* The frames that have a final picture: those that are done and, once the job has ended, those that were done
 * before a refinement. Clear the set. */
RunSet frames_fetchable(const JobEntry *entry);

/* Which file holds the frame in that form, if it has been rendered that far. */
bool frames_find(const JobEntry *entry, uint32_t frame, FrameForm form, FrameName *name);
