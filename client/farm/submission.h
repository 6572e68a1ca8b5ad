/* Sends a plan to a farm. */
#pragma once

#include "client/farm/job.h"

/* sheaf_farm_submit with a token of the caller's. One that the farm knows gives that job again.
 * The job is made only once all its assets are there, so that the caller can first say which frames it has.
 */
SheafJob *farm_submit(SheafFarm *farm, SheafPlan *plan, const Hash *token, const SheafObserver *observer,
                      Error *error);

/* For a job that has a plan: sends the assets that its farm has lost since. */
bool farm_resend_assets(SheafJob *job, const SheafObserver *observer, Error *error);
