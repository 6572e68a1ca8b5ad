/* Adds scenes to a plan. They are opened side by side, and each is added in its turn and then let go, so that
 * memory holds only as many as there are processors. */
#pragma once

#include "client/plan/scene_list.h"
#include "client/plan/shots.h"

/* Adds the series, assets and inputs of each scene that can be used, and a line in `left_out` for each other.
 * Fails where none can, or where the job would have too many frames. */
bool batch_add(SheafPlan *plan, const ShotRequest *request, const SceneList *paths, Error *error);

/* Cut to a Name's size, and printable. */
Name name_from(const char *text, size_t length);
