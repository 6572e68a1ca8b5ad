/* The words for why a job waits, is slow or has failed. They are empty where all is well. */
#pragma once

#include "coordinator/schedule/farm_state.h"

Reason scheduler_job_reason(const Scheduler *scheduler, const FarmJob *job);
Reason scheduler_farm_reason(const Scheduler *scheduler);
