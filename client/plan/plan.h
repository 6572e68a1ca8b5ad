/* From a command line to a job: opens the scenes, and settles every default that depends on them.
 * Of many scenes, one that cannot be used is named at once and left out; a lone one fails the plan. */
#pragma once

#include "cli/options/command.h"
#include "client/import/source.h"
#include "client/plan/plan_assets.h"
#include "common/job/job.h"

typedef struct PlanOptions {
    Settings settings;
    SourceOptions source;
    const char *environment; /* a file, or what the setting takes */
    const char *frames, *views;
    Strings cameras, variants;
    View pose; /* --eye, --target and --fov */
} PlanOptions;

/* For a PlanOptions, before SETTINGS_TABLE for its settings; and for a SourceOptions. */
extern const Field SHOT_OPTIONS[], SOURCE_OPTIONS[];

#define PLAN_GROUPS(at)                                                                                   \
    {"What to render", SHOT_OPTIONS, at}, {NULL, SOURCE_OPTIONS, (at) + offsetof(PlanOptions, source)}, { \
        "Settings", SETTINGS_TABLE, (at) + offsetof(PlanOptions, settings)                                \
    }

typedef struct Plan {
    Job *job; /* sealed, and named after its first scene */
    PlanAssets *assets;
    size_t scene_count; /* with those that were left out */
    double exposure;    /* that the scenes' lamps call for, in stops; 0 where the user chose one */
} Plan;

/* The operands are the scenes, and "@FILE" a list of them. */
Plan *plan_new(const Arguments *arguments, const PlanOptions *options, Error *error);
void plan_free(Plan *plan);
