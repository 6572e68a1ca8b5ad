/* Gives the jobs that release 1 stored scenes in today's format, each distinct scene once. It may be killed
 * or fail at any instant, and goes on when it is called again. docs/reliability.md has the order of writes.
 */
#pragma once

#include "coordinator/scene_converter.h"
#include "coordinator/store/database.h"

/* Call it under the folder's lock, once the tables are upgraded and before any job is loaded. It does nothing
 * where no such job is left. */
bool migrate_scenes(Database *database, const char *folder, SceneConverter *convert, Error *error);
