/* Whether a farm's workers have what a job needs, asked before any of it is sent. */
#pragma once

#include "client/farm/farm.h"

/* Fails where the farm has workers and none has the Blender, or the denoiser, that the job's files call for:
 * whoever waited for that job would wait for ever. A farm that has no worker yet may get the right one, so
 * there, and with --queue, it only warns. Under `--engine sheaf`, a file's denoiser that no worker has is one
 * more thing that is lost, and is taken out of the plan. */
bool readiness_check(SheafFarm *farm, SheafPlan *plan, Error *error);
