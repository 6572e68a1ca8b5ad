/* Turns a scene that release 1 stored into Sheaf's own format, for a coordinator that has yet to serve. */
#pragma once

#include "coordinator/scene_converter.h"

/* A scene that cannot be imported gets a root that says why. */
SceneConverter migrate_scene;
