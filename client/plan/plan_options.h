/* The options that say what a job renders. */
#pragma once

#include "client/import/source.h"
#include "common/job/settings.h"

typedef struct PlanOptions {
    Settings settings;
    SourceOptions source;
    const char *environment; /* a file, or what the setting takes */
    const char *frames, *views;
    Strings cameras, variants;
    BlenderVersion blender_version;
    View pose; /* --eye, --target and --fov */
} PlanOptions;

/* For a PlanOptions, before SETTINGS_TABLE for its settings; and for a SourceOptions. */
extern const Field SHOT_OPTIONS[], SOURCE_OPTIONS[];
