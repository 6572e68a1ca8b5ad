/* The keys that drive one number of a material, a lamp or a camera. */
#pragma once

#include "common/scene/format/nodes.h"
#include "common/scene/track.h"

typedef struct ValueTrack {
    const NodeType *type; /* Material, Lamp or Camera */
    uint32_t index;       /* in the scene's list of that type */
    size_t offset;        /* of the number in its Material, Light or Camera */
    Track keys;
} ValueTrack;

/* Whether a track may drive that field of a Material, a Texture, a Lamp or a Camera. */
bool value_track_can_drive(const NodeType *type, const NodeField *field);

/* Checks the node against the scene, and fills in all but the keys. Gives the field that it drives, or NULL
 * on failure. */
const NodeField *value_track_aim(ValueTrack *track, const ValueTrackNode *node, const SceneNode *scene,
                                 Error *error);

/* Sets the number in `subject`, which is a copy of what the track drives. */
void value_track_apply(const ValueTrack *track, double time, void *subject);
