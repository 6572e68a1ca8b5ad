/* What python/sheaf/blender/importing adds to the report of conversion.h.
 *
 * "engine" is its choice, "defaults" has the members of SourceDefaults, "cameras" those of each
 * CameraSummary, and the members of BlendFacts stand under their own names. Each of the "files" has a
 * "place", in rising order, and with "blend" and "paths" these make the Project node. Beside the report lie
 * the files "grade" and "view-table", and for Sheaf's engine "scene.sheaf". */
#pragma once

#include "client/import/conversion.h"

/* After an early report, "scene.sheaf" has only the first frame. Each later one comes as a part with this
 * name, by its number. */
#define BLEND_LATER_PART "frame%d.part"

/* Gives the source its engine, its defaults and its facts. */
bool blend_report_read(Source *source, const Conversion *conversion, Error *error);

/* Fills an empty bundle with the project. The user's files stay where they lie. */
bool blend_report_make_project(Bundle *bundle, const Conversion *conversion, Error *error);
