/* A scene's own world, as its frames light with it.
 *
 * A world of one colour is only that. Any other is run on the device for every ray that finds or samples it.
 * The host runs the same graph over all directions, to make the map by which it is sampled. */
#pragma once

#include "kernels/light/lamp_data.h"
#include "worker/render/environment.h"
#include "worker/render/frame_data.h"
#include "worker/render/shader/shaders.h"
#include "worker/render/vector.h"

/* For a scene that has a world. Sets the sky's `graph` and `hidden_from`, and returns its colour. */
Vector world_describe(const Shaders *shaders, Sky *sky);

/* Any further suns are left to the map. */
enum { MAX_WORLD_SUNS = 4 };

/* The sun of a Sky Texture is too small for a map, so a lamp gives the world's light within its disc. Returns
 * how many there are. */
size_t world_suns(const Shaders *shaders, const Sky *sky, Lamp suns[MAX_WORLD_SUNS]);

typedef struct WorldMap {
    Environment *environment;
} WorldMap;

/* For a frame whose sky has a graph, and which lacks only that map. Frames of any scenes that have the same
 * world share one. Give it back with memo_release. */
const WorldMap *world_map_get(const Shaders *shaders, const RenderFrame *frame, Error *error);
