/* A plan whose scene Blender is still exporting. Its job begins with the first frame's snapshot, and is
 * extended with the others as they come. */
#pragma once

#include "client/plan/shots.h"

/* Whether the request can be planned from the first snapshot alone, with the same pixels as from all. */
bool plan_may_precede_export(const ShotRequest *request, size_t scene_count);

/* The plan takes a source whose converter goes on. */
void plan_keep_export(SheafPlan *plan, Source *source);

/* For a job that has snapshots to come: waits for the next, and extends the job with it and with any that
 * follow at once. A failure names the frame, and every later call repeats it, unless it is a cancellation. */
bool plan_take_exported(SheafPlan *plan, const SheafCancel *cancel, Error *error);
