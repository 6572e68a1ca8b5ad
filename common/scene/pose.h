/* A scene at one frame: where its meshes, lights and camera stand, in world space.
 * A pose depends only on what it is made from, never on the poses made before it. */
#pragma once

#include "common/job/settings.h"
#include "common/scene/scene.h"
#include "common/scene/transform.h"

/* Poses of one scene under one animation list the same instances in the same order, with the same flags. */
typedef struct Instance {
    const Mesh *mesh; /* the scene's, or the pose's own where it deforms */
    Transform to_world;
    bool moves;   /* to_world may differ between frames */
    bool deforms; /* the vertices may differ between frames */
} Instance;

typedef enum LightKind { LIGHT_DIRECTIONAL, LIGHT_POINT, LIGHT_SPOT } LightKind;

typedef struct Light {
    LightKind kind;
    double position[3];
    double direction[3];             /* of unit length, the way that the light travels */
    double intensity[3];             /* lux or candela, times colour and the settings' light scale */
    double range;                    /* 0 for no limit */
    double inner_angle, outer_angle; /* a spot's, in radians from its axis */
    double angular_radius;           /* a directional light's, in radians; 0 for sharp shadows */
} Light;

typedef struct Camera {
    double position[3];
    double right[3], up[3], forward[3]; /* orthonormal */
    bool orthographic;
    double half_height; /* of the view: at distance 1, or in scene units where orthographic */
    double shift[2];    /* in image heights, right and up */
    double near_clip;
    double lens_radius, focus_distance; /* the radius is 0 for a pinhole */
} Camera;

typedef struct Pose {
    Instance *instances;
    size_t instance_count;
    Light *lights;
    size_t light_count;
    Camera camera;
    /* Radians about +Y, anticlockwise from above, on top of the settings' own. A turntable leaves the meshes
     * where they are and turns the camera, the lights and the environment instead. */
    double environment_rotation;
    double ground_height; /* under all that the animation does; infinite without a ground */
    uint32_t variant;     /* the shot's, as an index into the scene's variants, or POSE_NO_VARIANT */
    uint32_t playing;     /* names the animations that play */
    Hash motion;          /* poses of one scene that agree on `playing` and on this have the same instances */
} Pose;

#define POSE_NO_VARIANT UINT32_MAX

/* Fails where the shot or the settings name a camera, variant or animation that the scene lacks. */
Pose *pose_new(const Scene *scene, const Settings *settings, const Shot *shot, int32_t frame, Error *error);
void pose_free(Pose *pose);

/* What the settings' environment comes to for this scene: never ENVIRONMENT_DEFAULT.
 * Where the default is black, it is ENVIRONMENT_COLOUR: the settings' colour is then zero. */
EnvironmentKind scene_environment(const Scene *scene, const Settings *settings);
