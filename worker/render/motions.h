/* Gathers what moves in a pose while the shutter is open, into the block that kernels/motion/data.h
 * describes. It stays empty, and costs nothing, where nothing moves. */
#pragma once

#include "common/scene/pose.h"
#include "worker/render/part.h"

typedef struct MotionRow {
    uint32_t words[4];
} MotionRow;

typedef ARRAY(uint32_t) MotionPlaces;

/* Start it as zeros, but for its origin. */
typedef struct Motions {
    Vector origin; /* of all that the kernels see */
    ARRAY(MotionRow) rows;
    MotionPlaces placements, emitters; /* each ends at the last that moves */
} Motions;

/* Notes how a part is placed. `placement` is its Object.id and `first_emitter` as Object has it, and both
 * must rise from call to call. `instance` is NULL for a part that is set in place. `centre` is what was taken
 * from its mesh's positions. */
void motions_place(Motions *motions, const Part *part, uint32_t placement, uint32_t first_emitter,
                   const Instance *instance, Vector centre);

/* If the placement moves, replaces `box` with one that holds its part at every time. */
void motions_bound(const Motions *motions, const Part *part, uint32_t placement, Bounds *box);

/* Adds the camera and the shutter, and writes the block. */
bool motions_write(Motions *motions, const Pose *pose, size_t placement_count, size_t emitter_count,
                   Section *section, Shutter *shutter, Error *error);

/* Leaves it as zeros. */
void motions_free(Motions *motions);
