/* How large a device's chunks are. docs/scaling.md gives the rules. */
#pragma once

#include "coordinator/schedule/farm_state.h"

/* For results that are leased, in transit or waiting for the disk, across the farm. It bounds the
 * coordinator's memory, and is still a third of a second of a 10 Gbit link. */
#define BYTE_BUDGET (384.0 * (1 << 20))

/* A chunk's usual length: messages stay few, and little is lost when a worker goes. */
#define CHUNK_SECONDS 1.0

/* A shorter chunk would cost more in messages and launches than it gains. */
#define MIN_CHUNK_SECONDS 0.02

/* The chunk that a device renders and the next, so that it never waits for a round trip. */
enum { MIN_QUEUE_LENGTH = 2 };

/* The summed rates of the devices that could take the job. */
double sizing_capacity(const Scheduler *scheduler, FarmJob *job);

/* How long the job's unleased work would keep the farm busy. */
double sizing_seconds_unleased(const Scheduler *scheduler, FarmJob *job, const FarmDevice *device);

/* Whether the device should have some of that work. Where CPUs add next to nothing to the GPUs, they keep out
 * of a job's last seconds: the scraps that they would leave cost a GPU more than they save. */
bool sizing_has_work_for(const Scheduler *scheduler, FarmJob *job, const FarmDevice *device);

/* The device's part of BYTE_BUDGET. Half is shared out evenly, and half by speed. */
double sizing_byte_allowance(const Scheduler *scheduler, const FarmDevice *device);

/* As LeaseRules.cut, for leases that are not long. */
Chunk sizing_cut(const Scheduler *scheduler, FarmJob *job, const FarmDevice *device);

/* Whether the device has waited so long for a scene that it should render another job's meanwhile. */
bool sizing_waits_for_slow_load(const Scheduler *scheduler, const FarmDevice *device);

/* For a chunk that is to take the device at most so many seconds. */
ChunkLimit sizing_chunk_limit(const Scheduler *scheduler, const FarmJob *job, const FarmDevice *device,
                              double seconds);
