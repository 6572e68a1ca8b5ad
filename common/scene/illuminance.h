/* Roughly how brightly a scene's punctual lamps light its meshes, with no regard for shadows. It serves to
 * tell lamps that are hundreds of times too bright for a picture, and nothing finer. */
#pragma once

#include "common/scene/graph.h"

/* Fills in what the summary says of the lamps' brightness. */
void graph_measure_illuminance(SceneGraph *graph);
