/* Keeps a scene's lamps from whiting its picture out, where the user has set neither --light-scale nor
 * --exposure.
 *
 * It goes by the scene's file and never by a frame's pixels, so every frame, view and fetch of it is treated
 * alike, alone or in a batch. docs/scenes.md has the rule. */
#pragma once

#include "client/plan/shots.h"

typedef struct Metering {
    double light_scale; /* in place of the setting's */
    double exposure;    /* in stops, for `--exposure auto` */
} Metering;

Metering metering_of(const ShotRequest *request, const Source *source);

/* What has been chosen for a job's scenes. It starts as {0}. */
typedef struct MeteringReport {
    size_t scenes, changed_scenes;
    Metering last; /* of those that were changed */
} MeteringReport;

void metering_report_add(MeteringReport *report, const ShotRequest *request, Metering metering);

/* Says it in one line, if anything was changed. */
void metering_report_log(const MeteringReport *report);
