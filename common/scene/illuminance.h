/* Roughly how brightly a scene's punctual lamps light its meshes, with no regard for shadows. It serves to
 * tell lamps that are hundreds of times too bright for a picture, and nothing finer. */
#pragma once

#include "common/scene/graph.h"
#include "common/scene/shader.h"

/* Fills in what the summary says of the brightness of the lamps, and of the world, which may be NULL. */
void graph_measure_illuminance(SceneGraph *graph, const Shader *world);
