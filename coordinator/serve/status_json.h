/* The status objects of docs/protocol.md. Keys may be added, but never taken away. */
#pragma once

#include "coordinator/serve/assets.h"
#include "coordinator/serve/json_writer.h"
#include "coordinator/serve/results.h"

/* What they are made from. All of it is borrowed. */
typedef struct StatusSources {
    const Scheduler *scheduler;
    const JobTable *jobs;
    const Spools *spools;
    const Assets *assets;
    const Results *results;
    double started;        /* by the scheduler's clock */
    const char *dashboard; /* its address, or NULL */
} StatusSources;

void status_of_job(JsonWriter *json, const StatusSources *sources, const JobEntry *entry, bool in_detail);
void status_of_farm(JsonWriter *json, const StatusSources *sources);
