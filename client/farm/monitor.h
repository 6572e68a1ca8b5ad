/* Keeps a StatusScreen up to date, through any restart of the coordinator. While that is away the calls
 * return within a second or so, and succeed: the screen keeps what it had and says what is wrong. */
#pragma once

#include "cli/screen/status_screen.h"
#include "client/farm/farm.h"

typedef struct Monitor {
    StatusScreen screen;
    Message *progress; /* the job's latest; NULL before the first */

    JobRef job;
    bool job_is_gone; /* the farm has said that it has no such job */
    Connection *connection;
    const Job *description; /* of the job, once it has a look */
    Job *own_description;   /* the same, where the monitor had to ask for it */
    Look look;
    double patience, last_contact, farm_fresh_until;
    Error trouble;
} Monitor;

/* Of a job, or of the whole farm for id 0. The calls fail once the coordinator has been away for `patience`.
 */
void monitor_open(Monitor *monitor, const Farm *farm, JobRef job, double patience);
void monitor_close(Monitor *monitor);

/* Waits up to `seconds` for the job to change its state or end a frame, and takes its progress. */
bool monitor_follow_job(Monitor *monitor, double seconds, Error *error);
bool monitor_job_has_ended(const Monitor *monitor);

bool monitor_refresh_farm(Monitor *monitor, Error *error);

/* Without this, the picture has the look that its job was submitted with. `job` must outlast the monitor. */
void monitor_set_look(Monitor *monitor, const Job *job, const Look *look);

/* Does nothing where the terminal would show no picture. */
bool monitor_refresh_picture(Monitor *monitor, const Terminal *terminal, Error *error);
