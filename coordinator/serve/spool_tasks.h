/* A spool's appends, its assembly, and its waits for room. docs/reliability.md gives the order of writes. */
#pragma once

#include "coordinator/serve/spool.h"

/* Takes what the spool holds. It is busy until the task ends. */
void spool_start_task(SpoolContext *self, Spool *spool, bool assembling);
