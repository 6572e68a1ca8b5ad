/* What a job renders of one scene: its views, variants, frames and sizes, as the options and the scene's own
 * settings decide them. */
#pragma once

#include "client/plan/plan.h"
#include "client/plan/plan_options.h"

typedef struct ShotRequest {
    const PlanOptions *options;
    const SheafOptions *given; /* all the options, for asking whether one was set */
    SourceOptions source;      /* the options', with what the others imply for an importer */
    const SheafCancel *cancel;
    bool is_metered; /* the exposure is `auto` */
    Views poses;     /* those of --eye and --views, which every scene shares */
} ShotRequest;

/* Adds the scene's series to the job, or leaves the job as it was. `common` holds their name, folder
 * and exposure. Fails where the scene lacks what the options name, or where it takes `frame_count`, the job's
 * so far, past the limit. */
bool shots_add(Job *job, const ShotRequest *request, const Source *source, Series common, double light_scale,
               uint64_t *frame_count, Error *error);

/* The names that --variant's words stand for, or without any, one that is empty. Free the items. */
bool shots_choose_variants(const Strings *wanted, const SceneSummary *summary, Names *variants, Error *error);

/* Fails where the options alone give so many scenes too many frames, which is known before any is opened. */
bool shots_check_count(const ShotRequest *request, size_t scene_count, Error *error);
