/* The inside of a SheafMonitor, for following a job. */
#pragma once

#include "client/farm/job.h"

struct SheafMonitor {
    const SheafFarm *farm;
    JobRef job;       /* of id 0 for none */
    bool job_is_gone; /* the farm has said that it has no such job */
    Connection *connection;
    double patience, last_contact, farm_fresh_until;
    Error trouble; /* of kind ERROR_NONE while the coordinator answers */

    Message *progress; /* the job's latest; NULL before the first */
    char *job_status, *farm_status;
    SheafPreview preview;

    const Job *description; /* of the job, once it has a look */
    Job *own_description;   /* the same, where the monitor had to ask for it */
    Look look;
};

/* Without this, the preview has the look that its job was submitted with. `job` must outlast the monitor. */
void monitor_set_look(SheafMonitor *monitor, const Job *job, const Look *look);
