/* What a scene holds besides its meshes, materials and images: all that a pose is made from.
 * Only common/scene/ includes this. Indices are those of the scene's root. */
#pragma once

#include <pthread.h>

#include "common/scene/camera.h"
#include "common/scene/format/nodes.h"
#include "common/scene/geometry.h"
#include "common/scene/light.h"
#include "common/scene/summary.h"
#include "common/scene/value_track.h"

typedef struct SceneObject {
    char *name;                         /* for messages; may be NULL */
    uint32_t parent, mesh, skin, light; /* each may be NO_INDEX */
    bool occupied;                      /* by a mesh, a light or a camera */
    bool moves;                         /* between snapshots */
    bool hidden;                        /* while no track says otherwise */
    Transform *matrix; /* stands for the next three while no animation drives them; may be NULL */
    double translation[3], rotation[4], scale[3];
    double *weights;     /* one for each of its mesh's morph targets */
    Transform *copies;   /* from its table of instances, or NULL */
    uint32_t copy_count; /* 1 where there is no table */
    Transform *steps;    /* in the world, over the shutter, for each copy in turn; may be NULL */
    uint32_t step_count;
    AttributeList attributes, copy_attributes;
    Appearance appearance;
    LightLinks links;
} SceneObject;

/* What a scene shares with others that have the same Mesh. It never changes. */
typedef struct MeshShape {
    Geometry *geometries; /* one for each primitive, as are the next two */
    uint8_t **cutaways;   /* these two only where it was loaded to be rendered */
    Measures *measures;
    uint32_t primitive_count, target_count;
    bool skinned; /* it has joints and weights */
    Box bounds;
    uint64_t spent; /* what loading it added to the account of format/scene_input.h */
} MeshShape;

typedef struct Skin {
    uint32_t *joints;
    Transform *inverse_binds;
    uint32_t joint_count;
} Skin;

typedef struct SceneCamera {
    Camera camera; /* in its object's space */
    uint32_t object;
    double *zoom; /* at even steps over the shutter; may be NULL */
    uint32_t zoom_count;
} SceneCamera;

typedef struct Animation {
    ARRAY(Track) tracks;
    ARRAY(ValueTrack) value_tracks;
} Animation;

/* The automatic camera, and what it was worked out for. */
typedef struct Framing {
    uint32_t playing;
    double aspect, elevation;
    bool turning;
    Camera camera;
} Framing;

/* The height of the ground, and what it was worked out for. */
typedef struct Ground {
    uint32_t playing;
    double fps, height;
} Ground;

struct SceneGraph {
    char *name; /* for messages */
    SceneSummary *summary;
    SceneObject *objects;
    uint32_t *order; /* the objects, parents first */
    uint32_t object_count;
    const MeshShape **shapes;        /* for each mesh, from common/base/memo.h */
    bool *lamps;                     /* for each mesh, whether it is an area light */
    const Image **images;            /* for each image, from common/base/memo.h */
    ARRAY(const void *) pack_hashes; /* from common/base/memo.h, held for the next snapshot's sake */
    Skin *skins;
    uint32_t skin_count;
    Light *lights;         /* in their objects' space */
    SceneCamera *cameras;  /* one for each of the summary's */
    Animation *animations; /* one for each of the summary's */
    uint32_t animation_count;
    float *shutter; /* as Blur has its times; may be NULL */
    uint32_t shutter_count, camera_count, light_count;
    Box bounds; /* with no animation, and without the lamps */

    /* The latest of each, kept for the next frame, since they take a look at the whole animation. */
    pthread_mutex_t lock;
    Framing framing;
    Ground ground;
};

typedef struct ObjectState {
    Transform to_world;
    bool moves, varies;                  /* as Instance has them */
    bool hidden;                         /* it or an ancestor */
    const Track *tracks[PROPERTY_COUNT]; /* each may be NULL */
} ObjectState;

/* One for each object, at `time` seconds. Free it. */
ObjectState *graph_animate(const SceneGraph *graph, uint32_t playing, double time);

/* One of the scene's cameras at that time, in its object's space. */
Camera graph_camera(const SceneGraph *graph, uint32_t playing, double time, uint32_t index);

/* Applies the value tracks of that type to `items`, which are copies of the scene's materials, lights or
 * cameras from the one at `first` on. Tells whether there was any. With NULL `items` it only tells that. */
bool graph_drive(const SceneGraph *graph, uint32_t playing, double time, const NodeType *type, void *items,
                 uint32_t first, uint32_t count);

/* With its summary. First release what it holds from common/base/memo.h.
 */
void graph_free(SceneGraph *graph);
