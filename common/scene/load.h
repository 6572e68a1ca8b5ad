/* Makes a Scene from a root of Sheaf's scene format and its assets, without opening any path.
 *
 * Nothing in them is trusted. An error that the scene is to blame for is of kind ERROR_INPUT, and names the
 * place in it. Loading claims its memory and has cancel points, so it can also fail as memory_budget.h and
 * cancel_point.h say. Any thread may call these. What `reader` gives must stay valid until they return. */
#pragma once

#include "common/scene/format/root.h"
#include "common/scene/scene.h"
#include "common/scene/summary.h"

/* It shares the meshes and images that another scene in memory has too, and does not read their assets. The
 * error begins with the scene's name. NULL on failure. */
Scene *scene_load(Bytes root, AssetReader *reader, void *context, Error *error);
void scene_free(Scene *scene);

/* The same, for a scene that is to be checked and measured but not rendered. The error does not name it. */
Scene *scene_load_without_pixels(Bytes root, AssetReader *reader, void *context, Error *error);

const SceneSummary *scene_summary(const Scene *scene);

/* Makes every check that scene_load does, but for that of the images' pixels, and fills in `summary`, which
 * may hold warnings already. The error does not name the scene. */
bool scene_summarise(Bytes root, AssetReader *reader, void *context, SceneSummary *summary, Error *error);
