/* What a kind of lease may use to store its results. All of it is borrowed, and outlasts every task. */
#pragma once

#include "coordinator/serve/spools.h"

struct ResultSink {
    Scheduler *scheduler;
    Sessions *sessions;
    Tasks *tasks;
    Records *records;
    Spools *spools;
};

/* As LeaseRules.take_piece, for a result that is stored only once it is whole. */
void gather_piece(ResultSink *sink, Lease *lease, const ResultMessage *piece);

/* The one that the lease's result has announced, which is of size 0 if there is none. */
Attachment attachment_of_lease(const Lease *lease);
