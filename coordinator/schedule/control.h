/* What people do to a job: pause, resume, cancel, retry, refine, and change its priority. */
#pragma once

#include "coordinator/schedule/farm_state.h"

/* Any action but removal. Doing one twice is harmless; one that makes no sense is ERROR_INPUT. */
bool scheduler_control(Scheduler *scheduler, FarmJob *job, Action action, uint32_t value, Error *error);
