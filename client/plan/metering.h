/* Keeps lamps from whiting a picture out, where the user has set neither --light-scale nor --exposure.
 *
 * It goes by the scenes' files and never by a frame's pixels, so every frame, view and fetch of a job is
 * treated alike. Blender's glTF exporter multiplies lamps and leaves emission alone, so there the lamps are
 * scaled back. Any other scene's lamps are taken at their word, and the job gets an exposure to suit them. */
#pragma once

#include "client/plan/shots.h"

/* Starts as {0}. */
typedef struct Metering {
    size_t scenes, scaled_scenes;
    double light_scale; /* of the last that was scaled */
    double min_lux;     /* on the dimmest scene */
} Metering;

/* Takes a scene into account, and gives the light scale for it. */
double metering_add(Metering *metering, const ShotRequest *request, const Source *source);

/* Sets the plan's exposure, and the strength of a studio that must still show at it. Says what was done. */
void metering_finish(const Metering *metering, const ShotRequest *request, SheafPlan *plan);
