/* How fast devices and jobs go, and what that says of the future. */
#pragma once

#include "coordinator/schedule/farm_state.h"

/* NULL until the device has finished a chunk of the job. */
const Pace *pace_find(const FarmDevice *device, const FarmJob *job);

/* The device's rate on the job, or its latest on any if that has not been measured. */
double pace_rate(const FarmDevice *device, const FarmJob *job);

/* What a second of the device's time counts for in fair shares. */
double pace_weight(const FarmDevice *device);

/* For an idle device that is given work. */
void pace_begin(FarmDevice *device, double now);

/* Learns from the first piece of a device's result. */
void pace_measure(Scheduler *scheduler, const Lease *lease, const ResultMessage *result);

/* What one of the job's long leases takes, however little it renders. */
double pace_call_seconds(const FarmJob *job);

/* How long a lease renders in all, going by the progress that its worker has reported; NAN without any. */
double pace_reported_seconds(const Lease *lease);

/* How far a lease in a device's queue should be by now, from 0 to 1. */
double pace_fraction_done(const Scheduler *scheduler, const Lease *lease);

/* When the device should be done with its queue up to `last`, or with all of it for NULL. */
double pace_due(const Scheduler *scheduler, const FarmDevice *device, const Lease *last);

/* How long the first of its queue has been overdue. */
double pace_lateness(const Scheduler *scheduler, const FarmDevice *device);

/* From 0 to 1: what is on disk, and of long leases also what their workers have reported. */
double scheduler_job_progress(const Scheduler *scheduler, const FarmJob *job);

/* Paths a second, or 0; seconds, or NAN. */
double scheduler_job_rate(const Scheduler *scheduler, const FarmJob *job);
double scheduler_time_left(const Scheduler *scheduler, const FarmJob *job);

/* The share of the last few seconds in which the device rendered, from 0 to 1. */
double scheduler_busy_share(const Scheduler *scheduler, const FarmDevice *device);
