/* From options to a plan. Of many scenes, one that cannot be used is named at once and left out; a lone one
 * fails the plan. */
#pragma once

#include "client/plan/plan.h"

/* sheaf_plan_new without the job's labels: its name, submitter, priority, tags and look. The job's
 * description then depends only on what is rendered. */
SheafPlan *plan_new(const SheafOptions *options, const SheafCancel *cancel, Error *error);
