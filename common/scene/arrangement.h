/* Where a scene's meshes stand at one moment, and how they are deformed. A pose adds the lights and the
 * camera, which may in turn depend on arrangements at other moments. */
#pragma once

#include "common/scene/scene.h"
#include "common/scene/transform.h"

/* Poses of one scene under one animation list the same instances in the same order, with the same flags. */
typedef struct Instance {
    const Mesh *mesh; /* the scene's, or the pose's own where it deforms */
    Transform to_world;
    uint32_t object;        /* among the root's */
    bool moves;             /* to_world may differ between frames */
    bool deforms;           /* the vertices may differ between frames */
    bool varies;            /* other snapshots may have it otherwise, or lack it; it then counts as moving */
    uint8_t step_count;     /* 0 where it stays in its place while the shutter is open */
    const Transform *steps; /* to_world at even steps over the shutter, which blur.h gives it */
} Instance;

typedef struct Arrangement {
    Instance *instances;
    size_t instance_count;
    Box bounds;                 /* of all but the area lamps; all 0 where there is nothing */
    struct ObjectState *states; /* one for each of the scene's objects */
    ARRAY(struct DeformedMesh *) deformed;
} Arrangement;

/* `playing` is as summary.h has it, `time` is in seconds, and `lamp_turn` is applied to the area lamps. Fails
 * where something stands past LIMIT_MAGNITUDE. */
Arrangement *arrangement_new(const Scene *scene, uint32_t playing, double time, const Transform *lamp_turn,
                             Error *error);
void arrangement_free(Arrangement *arrangement);
