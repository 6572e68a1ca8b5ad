/* The plan of the learning pass, and what it records for the host. C and OpenCL C both include this file.
 *
 * The pass follows a square grid of camera paths and records the vertices at which they would sample lights.
 * From each vertex it then traces sets of shadow rays, one ray in each set. Every record has a place that its
 * path, depth and set fix, so nothing depends on the order in which threads run.
 *
 * The records buffer holds a LearningProgress, then the vertices, then the rays set by set. */
#pragma once

#include "kernels/scene_data.h"

/* The first three vertices carry nearly all of a picture's light. One round more lets a path pass a window
 * pane or a mirror on its way to them. */
enum { LEARNING_DEPTH = 3, LEARNING_ROUNDS = LEARNING_DEPTH + 1 };

/* The pass runs in steps: one for each round of its paths, one for the rays that every frame gets, and one
 * for the further rays of a room. */
enum { LEARNING_STEP_RAYS = LEARNING_ROUNDS, LEARNING_STEP_ROOM, LEARNING_STEPS };

/* How a ray's direction is drawn. */
typedef enum RayAim {
    AIM_NONE,       /* there is no ray in this place */
    AIM_HEMISPHERE, /* by the cosine, as a matte surface scatters */
    AIM_SKY,
    AIM_SUN,
    AIM_EMITTER,
    AIM_COUNT
} RayAim;

/* Every frame gets one set for each aim. So few rays leave a room that it takes 16 sets over the
 * hemisphere in all to outline its windows, and 4 to the sky to see which part of it they show. */
enum {
    BASIC_SETS = AIM_COUNT - AIM_HEMISPHERE,
    ROOM_HEMISPHERE_SETS = 15,
    ROOM_SKY_SETS = 3,
    ROOM_SETS = ROOM_HEMISPHERE_SETS + ROOM_SKY_SETS,
};

typedef struct LearningProgress {
    uint32_t steps_done;
    uint32_t step;        /* that is running */
    uint32_t holds_pause; /* until the host zeroes this, a trace that has paused is not resumed */
    uint32_t unused;
} LearningProgress;

typedef struct VertexRecord {
    float position[3]; /* a little off the surface */
    float weight;      /* the share of its light that reaches the camera; 0 where there is no vertex */
    float normal[3];
    float unused;
} VertexRecord;

typedef struct RayRecord {
    float direction[3];
    float light;       /* that it would give a white surface if nothing were in the way */
    uint32_t patch;    /* of the sky, that way */
    uint8_t aim;       /* a RayAim */
    uint8_t unblocked; /* some light gets through */
    uint8_t unused[2];
} RayRecord;
