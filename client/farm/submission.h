/* Sends a plan to a farm: first what makes a job of it, and then the rest. */
#pragma once

#include "client/farm/job.h"

/* sheaf_farm_begin_submit with a token of the caller's. One that the farm knows gives that job again. The job
 * is made only once the assets that its plan has so far are there, so that the caller can first say which
 * frames it has. */
SheafJob *farm_submit(SheafFarm *farm, SheafPlan *plan, const Hash *token, const SheafObserver *observer,
                      Error *error);

/* For a job that is not stored yet: sends its remaining assets, and its snapshots as they are exported.
 * After a failure, a job that was begun during its export stays, and any other is taken back. */
bool farm_send_rest(SheafJob *job, Connection *connection, const SheafCancel *cancel,
                    const SheafObserver *observer, Error *error);

/* For a job that has a plan: sends the assets that its farm has lost since. */
bool farm_resend_assets(SheafJob *job, const SheafObserver *observer, Error *error);
