/* Adds scenes to a plan. They are opened side by side, and each is added in its turn and then let go, so that
 * memory holds only as many as there are processors. */
#pragma once

#include <jansson.h>

#include "client/plan/scene_list.h"
#include "client/plan/shots.h"

/* What one attempt at a batch leaves for the next. */
typedef struct BatchMemory {
    /* One .blend has proved to need Cycles and another not. The attempt has then failed, and one with a new
     * plan sends them all there. */
    bool all_to_cycles;
    json_t *told; /* an object, empty at first */
} BatchMemory;

/* Adds the series, assets and inputs of each scene that can be used, and a line in `left_out` for each other.
 * Fails where none can, where the job would have too many frames, or where no one engine suits them all. */
bool batch_add(SheafPlan *plan, const ShotRequest *request, const SceneList *paths, BatchMemory *memory,
               Error *error);

/* Cut to a Name's size, and printable. */
Name name_from(const char *text, size_t length);
