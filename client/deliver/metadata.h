/* What --metadata writes, as docs/commands.md describes it. The farm keeps each frame's camera beside it, so
 * `fetch` needs no file of the submitter's. For a frame that was stored without one, the camera comes from
 * the scene as the farm holds it, posed by the same code as on a worker. */
#pragma once

#include "client/deliver/order.h"
#include "common/net/client.h"

/* Keeps the last few scenes. Threads may share one. */
typedef struct SceneCache SceneCache;

SceneCache *scene_cache_new(void);
void scene_cache_free(SceneCache *cache);

/* The part that needs no camera: its names, its number and its settings. An EXR's header holds it. */
json_t *frame_description(const Job *job, uint32_t index, uint32_t samples);

/* Adds the frame's camera to its description. `*known` is false where the farm has neither that nor the
 * scene. */
bool metadata_add_camera(json_t *description, SceneCache *cache, Connection *connection,
                         const DeliveryOrder *order, uint32_t index, bool *known, Error *error);

/* Whether Sheaf wrote it, for any frame. */
bool file_is_metadata(const char *path);

/* Whether it is that of a frame with the same names, number and size. */
bool metadata_file_describes(const char *path, const json_t *description);
