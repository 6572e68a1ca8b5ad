/* What a frame will need of the coordinator's disk, in bytes. It is checked before any of the frame is
 * written, so a job that does not fit waits by itself, and has not filled the disk for the others. */
#pragma once

#include "coordinator/pixels/assembly.h"
#include "coordinator/schedule/farm_state.h"

/* All of a frame's passes. */
uint64_t room_for_spool(const FrameParts *parts);

/* Its file. */
uint64_t room_for_file(const FrameParts *parts);

/* The files that the job has still to write after that one. */
uint64_t room_for_later_files(const Scheduler *scheduler, const FarmJob *job, const FrameParts *parts);
