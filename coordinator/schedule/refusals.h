/* Scenes for which a device has no room. That is no fault of the job's or of the device's: the job goes to
 * other devices or waits, and the device takes other jobs. */
#pragma once

#include "coordinator/schedule/farm_state.h"

/* `cause` is RELEASE_TOO_LARGE, RELEASE_HOST_TOO_SMALL or RELEASE_NO_ROOM, and `frames` are the scene's. */
void refusals_add(Scheduler *scheduler, FarmJob *job, FarmDevice *device, Run frames, ReleaseCause cause,
                  const char *text);

/* NULL where there is none. */
Refusal *refusal_find(const FarmJob *job, const FarmDevice *device);

/* NULL too where it is time to try again. */
const Refusal *refusal_in_force(const Scheduler *scheduler, const FarmJob *job, const FarmDevice *device);

/* The device has rendered some of this frame, so it has found room. */
void refusals_disprove(FarmJob *job, const FarmDevice *device, uint32_t frame);

/* Forgets those whose frames have been rendered elsewhere, or have failed. */
void refusals_expire(FarmJob *job);

void refusals_forget_job(FarmJob *job);
void refusals_forget_device(FarmDevice *device);
