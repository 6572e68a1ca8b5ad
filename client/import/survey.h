/* A look through all of a source's snapshots, whichever of them are to be rendered. A source with only one
 * has been checked already and needs no overview, so for it these do nothing. Errors name the frame. */
#pragma once

#include "client/import/importer.h"

/* Decodes no mesh unless a default depends on it. `fps` is the scene's. */
bool survey_overview(const Source *source, const Settings *settings, double fps, const View *views,
                     size_t view_count, Overview *overview, Error *error);

/* Checks each snapshot as the importer does the first. */
bool survey_check(const Source *source, Error *error);

/* Whether these need the bounds of all the snapshots together, whatever the scene. */
bool survey_needs_bounds(const Settings *settings, const View *views, size_t view_count);
