/* The inside of a SheafPlan: a job, with every default that depends on its scenes settled, and where its
 * assets are to be had. planner.h makes one. */
#pragma once

#include "client/import/source.h"
#include "client/plan/plan_assets.h"
#include "client/sheaf.h"
#include "common/job/job.h"

struct SheafPlan {
    SheafOptions *options; /* its own copy, in which the output is settled */
    Job *job;              /* sealed, and named after its first scene */
    PlanAssets *assets;
    size_t scene_count;           /* with those that were left out */
    BlenderVersion local_blender; /* the one that read the job's .blend files, if it has any */

    /* For plan_export.h. While the job has snapshots to come, it has either the source or the failure. */
    Source *exporting;
    Error export_failure;
    Hash files_stamp; /* changes when any of that source's files is saved */
};
