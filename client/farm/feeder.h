/* Sends the rest of a job on a thread of its own, while the caller follows the job. Until it is ended, it
 * alone may use the assets of the job's plan. */
#pragma once

#include "client/farm/job.h"

typedef struct Feeder Feeder;

Feeder *feeder_start(SheafJob *job);

uint64_t feeder_bytes_sent(const Feeder *self);

/* Waits for its end for so many seconds at most, and says whether that has come. */
bool feeder_wait(Feeder *self, double seconds);

/* Makes it end soon, as a cancellation. */
void feeder_interrupt(Feeder *self);

/* Waits for its end, frees it, and gives what farm_send_rest gave. */
bool feeder_end(Feeder *self, Error *error);
