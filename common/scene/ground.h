/* Where --ground lies: under the model at every frame, so that it keeps still and nothing sinks through. */
#pragma once

#include "common/scene/scene.h"

/* The lowest height of any vertex at any frame of what plays, lamps aside. Infinite for an empty scene. Any
 * thread may call this. The answer is kept in the scene for the next frame. */
bool ground_height(const Scene *scene, uint32_t playing, double fps, double *height, Error *error);
