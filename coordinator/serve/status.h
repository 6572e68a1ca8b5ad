/* Serves requests for status, progress and logs. */
#pragma once

#include "coordinator/serve/status_json.h"

typedef struct Status Status;

Status *status_new(Router *router, Tasks *tasks, JobLoader *loader, StatusSources sources);
void status_free(Status *self);

/* The address is borrowed. */
void status_set_dashboard(Status *self, const char *address);

/* Answers the followers whose job has changed, or whose time is up. Once tasks are stopping, it drops all. */
void status_tend(Status *self);
