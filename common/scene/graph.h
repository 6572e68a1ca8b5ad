/* What a scene holds besides its meshes, materials and images: all that a pose is made from.
 * Only common/scene/ includes this. Indices are the file's own, and NONE stands for no index. */
#pragma once

#include <pthread.h>

#include "common/scene/geometry.h"
#include "common/scene/pose.h"
#include "common/scene/summary.h"

#define NONE UINT32_MAX
#define DEGREE (M_PI / 180)

/* The parts of a node that an animation drives. */
typedef enum NodePart { PART_TRANSLATION, PART_ROTATION, PART_SCALE, PART_WEIGHTS, PART_COUNT } NodePart;

typedef struct Node {
    uint32_t parent, mesh, skin, camera, light;
    bool shown;        /* it is in the scene that is rendered */
    bool visible;      /* KHR_node_visibility hides neither it nor an ancestor */
    Transform *matrix; /* stands for the next three while no animation drives them; may be NULL */
    double translation[3], rotation[4], scale[3];
    double *weights;     /* one for each of its mesh's morph targets */
    Transform *copies;   /* EXT_mesh_gpu_instancing's, or NULL */
    uint32_t copy_count; /* 1 where there are none */
} Node;

/* The loader's side of the scene's Mesh of the same index. */
typedef struct MeshShape {
    Geometry *geometries; /* one for each primitive */
    uint32_t target_count;
    bool skinned; /* it has joints and weights */
    bool lamp;    /* it is an area light */
    Box bounds;
} MeshShape;

typedef struct Skin {
    uint32_t *joints;
    Transform *inverse_binds;
    uint32_t joint_count;
} Skin;

typedef enum Interpolation { INTERPOLATION_LINEAR, INTERPOLATION_STEP, INTERPOLATION_CUBIC } Interpolation;

typedef struct Channel {
    uint32_t node;
    NodePart part;
    Interpolation interpolation;
    uint32_t key_count, width;
    float *times;  /* in rising order */
    float *values; /* `width` for each key, or three times that where cubic */
} Channel;

typedef struct Animation {
    ARRAY(Channel) channels;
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
    char *name; /* the file's, for messages */
    SceneSummary *summary;
    Node *nodes;
    uint32_t *order; /* the nodes, parents first */
    uint32_t node_count;
    MeshShape *shapes;
    Skin *skins;
    uint32_t skin_count;
    Camera *cameras; /* in their nodes' space, like the lights */
    Light *lights;
    ARRAY(uint32_t) camera_nodes; /* one for each of the summary's cameras */
    Animation *animations;        /* one for each of the summary's */
    uint32_t animation_count;
    Box bounds; /* with no animation, and without the lamps */

    /* The latest of each, kept for the next frame, since they take a look at the whole animation. */
    pthread_mutex_t lock;
    Framing framing;
    Ground ground;
};

/* Which animations play: one, by its index, or one of these. */
#define PLAY_DEFAULT SUMMARY_NONE
#define PLAY_NOTHING (SUMMARY_NONE - 1)

static inline bool animation_plays(const SceneSummary *summary, uint32_t animation, uint32_t playing) {
    return playing == PLAY_DEFAULT ? summary->animations.items[animation].by_default : animation == playing;
}

/* The times of the first and last keys of what plays, or both 0. */
void summary_time_range(const SceneSummary *summary, uint32_t playing, double *start, double *end);

typedef struct NodeState {
    Transform to_world;
    bool moves;
    const Channel *channels[PART_COUNT]; /* each may be NULL */
} NodeState;

/* One for each node, at `time` seconds. Free it. */
NodeState *graph_animate(const SceneGraph *graph, uint32_t playing, double time);

/* Fills `value` with the channel's `width` numbers. */
void channel_sample(const Channel *channel, double time, double *value);

/* A pose with only its instances, and the bounds of all but the lamps. Fails where something stands past
 * LIMIT_MAGNITUDE. */
Pose *pose_meshes(const Scene *scene, uint32_t playing, double time, Box *bounds, Error *error);

/* Carries a light from its node's space into the world. */
Light light_transform(Light light, const Transform *to_world);

/* Fills in what the summary says of the lamps' brightness. */
void graph_measure_illuminance(SceneGraph *graph);

/* The camera that shows the whole scene. */
bool camera_frame_scene(const Scene *scene, const Settings *settings, uint32_t playing, Camera *camera,
                        Error *error);

/* The least height of any vertex at any frame of what plays, lamps aside. Infinite for an empty scene. */
bool ground_height(const Scene *scene, uint32_t playing, double fps, double *height, Error *error);

/* The camera of a view that gives an eye and a target. */
Camera camera_from_view(const View *view, Box bounds);

/* Sets the camera's axes. */
void camera_aim(Camera *camera, Vector forward, Vector up);

/* Carries a camera from its own space into the world, without scaling it. */
Camera camera_transform(Camera camera, const Transform *transform);

/* Applies the settings' shift and depth of field. With no distance given, the middle of `bounds` is sharp. */
void camera_set_lens(Camera *camera, const Settings *settings, Box bounds);
