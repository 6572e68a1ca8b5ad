/* Serves the request that replaces a key. Once the new one is on disk, holders of the old are put out. */
#pragma once

#include "coordinator/serve/router.h"

typedef struct Rekeying Rekeying;

Rekeying *rekeying_new(Router *router, const char *folder, const Scheduler *scheduler, Sessions *sessions,
                       FarmKeys *keys, Tasks *tasks);
void rekeying_free(Rekeying *self);
