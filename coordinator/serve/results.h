/* Serves results as they arrive: each piece is unpacked and checked, and then goes to its lease's kind. */
#pragma once

#include "coordinator/serve/grants.h"
#include "coordinator/serve/result_sink.h"
#include "coordinator/serve/router.h"

typedef struct Results Results;

Results *results_new(Router *router, Grants *grants, ResultSink sink);
void results_free(Results *self);

/* Call it in every turn of the loop: it pulls the results that workers hold, as there is room. */
void results_tend(Results *self);

/* Of all the pieces that it has taken, unpacked. */
uint64_t results_bytes(const Results *self);
