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
