/* Serves `extend`, by which a job that was submitted during its export learns of its later frames, or that
 * they will not come. An extension is committed before the job in memory has it, so no frame is leased whose
 * root a crash could take away. */
#pragma once

#include "coordinator/serve/job_uploads.h"

typedef struct Extensions Extensions;

Extensions *extensions_new(Router *router, Scheduler *scheduler, Tasks *tasks, JobUploads *uploads);
void extensions_free(Extensions *self);
