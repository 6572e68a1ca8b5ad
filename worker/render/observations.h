/* What a learning pass recorded, sorted into lists for the host's arithmetic. Their order is that of the
 * records' places, so any sum over them comes out the same every time. */
#pragma once

#include "common/base/memory.h"
#include "kernels/learn/records.h"
#include "worker/render/vector.h"

/* The records of a pass, as they lie in the buffer that was read back. */
typedef struct Records {
    const VertexRecord *vertices;
    const RayRecord *rays; /* `set_count` sets, each with a place for every vertex */
    uint32_t vertex_count, set_count;
} Records;

typedef struct PathVertex {
    Vector position, normal;
    double weight; /* the share of its light that reaches the camera */
} PathVertex;

typedef struct ObservedRay {
    const PathVertex *from;
    Vector direction;
    uint32_t patch; /* of the sky, that way */
    float light;    /* that it would give a white surface; 0 where none could come from there */
    bool unblocked;
} ObservedRay;

typedef ARRAY(ObservedRay) RayList;

typedef struct Observations {
    PathVertex *vertices;
    size_t vertex_count;
    RayList rays[AIM_COUNT];
    bool is_room; /* and so has the further sets of rays */
} Observations;

/* Where a smaller share than this of its scattered rays reach the sky, a scene is a room. Above it, those
 * rays find the sky often enough by themselves. */
#define ROOM_OPENNESS 0.15

/* By the basic sets alone. A scene that no sky reaches is no room, since it has no windows to find. */
bool records_show_room(const Records *records);

/* Sets beyond the basic ones count only for a room. `patch_radiance` is the mean of each patch of the sky. */
Observations observations_from(const Records *records, const double patch_radiance[SKY_PATCHES]);
void observations_release(Observations *observations);
